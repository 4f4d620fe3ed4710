//! Decoded elements and their views.

use zcodecs::{
    ArrayBytes, ArrayView, ArrayViewMut, ChunkSpec, DataType, Element, ErrorKind, FillValue, Limits, Scratch,
};

use crate::Outcome;

#[test]
fn owned_elements() -> Outcome {
    let spec = ChunkSpec::with_limits(&[4], DataType::UINT8, 7u8, &Limits::default())?.with_shape(&[1, 2])?;
    assert_eq!((spec.shape(), spec.element_count(), spec.byte_len()), (&[1, 2][..], 2, Some(2)));
    assert_eq!((spec.data_type(), spec.fill_value()), (&u8::DATA_TYPE, &FillValue::from_bytes([7])));

    let filled = ArrayBytes::filled(&spec)?;
    assert_eq!(filled, ArrayBytes::from_bytes(&[1, 2], DataType::UINT8, vec![7, 7])?);
    assert_eq!(filled, ArrayBytes::from_slice(&[1, 2], &[7u8, 7])?);
    assert_eq!((filled.shape(), filled.data_type()), (spec.shape(), spec.data_type()));
    assert_eq!(filled.to_vec::<f32>().unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(filled.clone().into_bytes().as_deref(), filled.as_bytes());

    let words = ArrayBytes::from_elements(&[2], DataType::String, &["a", "bc"])?;
    assert!(words.as_bytes().is_none() && words.elements().eq([&b"a"[..], b"bc"]));
    assert_eq!(FillValue::from("a").as_bytes(), b"a");
    assert_eq!(FillValue::zero(&DataType::INT16)?, FillValue::from(0i16));
    assert!(ChunkSpec::new(&[1; zcodecs::MAX_RANK], DataType::Bool, true).is_ok());
    Ok(())
}

#[test]
fn views() -> Outcome {
    let (bytes, mut scratch) = ([1, 2, 3, 4, 5, 6], Scratch::new());
    assert_eq!(ArrayView::new(&bytes, &[2, 3], 1)?.window(&[1..2, 0..3])?.as_bytes(), Some(&bytes[3..]));
    let transposed = ArrayView::strided(&bytes, &[3, 2], &[1, 3], 1)?;
    assert_eq!((transposed.shape(), transposed.item_size()), (&[3, 2][..], Some(1)));
    assert_eq!(transposed.with_bytes(&mut scratch, |bytes, _| Ok(bytes.to_vec()))?, [1, 4, 2, 5, 3, 6]);
    assert_eq!(
        transposed.try_for_each(|element| if element[0] < 4 { Ok(()) } else { Err(element[0]) }),
        Err(4)
    );

    let mut memory = [0; 6];
    let mut view = ArrayViewMut::new(&mut memory, &[3, 2], 1)?;
    assert_eq!((view.shape(), view.item_size()), (&[3, 2][..], Some(1)));
    view.fill(&9u8.into())?;
    assert!(view.as_view().is_all(&9u8.into()));
    view.copy_from(&transposed)?;
    view.window(&[0..1, 0..2])?.write_each(2, || Ok(&[8]))?;
    assert_eq!(view.as_bytes_mut().as_deref(), Some(&[8, 8, 2, 5, 3, 6][..]));
    ArrayViewMut::strided(&mut memory, &[2], &[5], 1)?.write_with(&mut scratch, |bytes, _| {
        bytes.fill(0);
        Ok(())
    })?;
    assert_eq!(memory, [0, 8, 2, 5, 3, 0]);
    Ok(())
}
