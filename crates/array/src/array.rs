//! An array together with its store.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::json::Strictness;
use zcodecs_core::{ArrayBytes, ByteRange, Error, ErrorKind, Registry, Result, Scratch, Selection};
use zcodecs_metadata::{ArrayMetadata, Attributes, NodeMetadata};

#[cfg(feature = "async")]
use crate::{AsyncStore, asynchronous};
use crate::{Control, Reply, Store, blocking};

/// An array in a store, to read and write with the default settings. The functions of [`blocking`] and of
/// `asynchronous` also take your own buffers, options and [`Control`].
#[derive(Debug)]
pub struct Array<S> {
    store: S,
    metadata: ArrayMetadata,
}

impl<S> Array<S> {
    /// The array that `metadata` describes. Nothing is read or written.
    pub fn new(store: S, metadata: ArrayMetadata) -> Self {
        Self { store, metadata }
    }

    /// Its store.
    pub fn store(&self) -> &S {
        &self.store
    }

    /// Its shape, data type, codecs and attributes.
    pub fn metadata(&self) -> &ArrayMetadata {
        &self.metadata
    }

    fn room_for(&self, selection: &Selection) -> Result<ArrayBytes> {
        selection.check(self.metadata.grid().shape().iter().copied())?;
        ArrayBytes::zeroed(&selection.shape(), self.metadata.data_type().clone())
    }

    fn check_type(&self, values: &ArrayBytes) -> Result<()> {
        let (found, expected) = (values.data_type(), self.metadata.data_type());
        if found == expected {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Usage, format!("the values are {found}, and the array holds {expected}")))
    }
}

impl<S: Store> Array<S> {
    /// Reads the array's `zarr.json`, or else its `.zarray` and `.zattrs`, tolerantly.
    pub fn open(store: S, registry: &Registry) -> Result<Self, S::Error> {
        let get = |key| store.get(key, &ByteRange::All);
        let metadata = match get("zarr.json")? {
            Some(document) => parse("zarr.json", Some(document), None, registry)?,
            None => parse(".zarray", get(".zarray")?, get(".zattrs")?, registry)?,
        };
        Ok(Self::new(store, metadata))
    }

    /// Writes the `zarr.json` of a new array. Fails if the store has an array or a group, whose chunks would show through.
    pub fn create(store: S, metadata: ArrayMetadata) -> Result<Self, S::Error> {
        let document = new_document(&metadata)?;
        for key in DOCUMENTS {
            check_absent(key, store.get(key, &ByteRange::All)?)?;
        }
        store.put("zarr.json", &document)?;
        Ok(Self::new(store, metadata))
    }

    /// The values in `selection`, such as `[0..10, 5..7]`.
    pub fn read(&self, selection: impl Into<Selection>) -> Result<ArrayBytes, S::Error> {
        let (selection, control) = (selection.into(), Control::default());
        let mut values = self.room_for(&selection)?;
        blocking::read(
            &self.store,
            &self.metadata,
            &selection,
            &mut values.view_mut(),
            &control,
            &mut Scratch::new(),
        )?;
        Ok(values)
    }

    /// Sets `selection` to `values`. After a failure each chunk is either old or new.
    pub fn write(&self, selection: impl Into<Selection>, values: &ArrayBytes) -> Result<(), S::Error> {
        self.check_type(values)?;
        let (selection, control) = (selection.into(), Control::default());
        blocking::write(
            &self.store,
            &self.metadata,
            &selection,
            &values.view(),
            &control,
            &mut Scratch::new(),
        )
    }
}

#[cfg(feature = "async")]
impl<S: AsyncStore> Array<S> {
    /// [`open`](Self::open) in an async store.
    pub async fn open_async(store: S, registry: &Registry) -> Result<Self, S::Error> {
        let metadata = match store.get("zarr.json", &ByteRange::All).await? {
            Some(document) => parse("zarr.json", Some(document), None, registry)?,
            None => {
                let document = store.get(".zarray", &ByteRange::All).await?;
                parse(".zarray", document, store.get(".zattrs", &ByteRange::All).await?, registry)?
            }
        };
        Ok(Self::new(store, metadata))
    }

    /// [`create`](Self::create) in an async store.
    pub async fn create_async(store: S, metadata: ArrayMetadata) -> Result<Self, S::Error> {
        let document = new_document(&metadata)?;
        for key in DOCUMENTS {
            check_absent(key, store.get(key, &ByteRange::All).await?)?;
        }
        store.put("zarr.json", document).await?;
        Ok(Self::new(store, metadata))
    }

    /// [`read`](Self::read) from an async store.
    pub async fn read_async(&self, selection: impl Into<Selection>) -> Result<ArrayBytes, S::Error> {
        let (selection, control, mut scratch) = (selection.into(), Control::default(), Scratch::new());
        let mut values = self.room_for(&selection)?;
        asynchronous::read(
            &self.store,
            &self.metadata,
            &selection,
            &mut values.view_mut(),
            &control,
            &mut scratch,
        )
        .await?;
        Ok(values)
    }

    /// [`write`](Self::write) to an async store.
    pub async fn write_async(
        &self,
        selection: impl Into<Selection>,
        values: &ArrayBytes,
    ) -> Result<(), S::Error> {
        self.check_type(values)?;
        let (selection, control, mut scratch) = (selection.into(), Control::default(), Scratch::new());
        asynchronous::write(&self.store, &self.metadata, &selection, &values.view(), &control, &mut scratch)
            .await
    }
}

const DOCUMENTS: [&str; 3] = ["zarr.json", ".zarray", ".zgroup"];

fn parse(
    key: &str,
    document: Option<Reply>,
    attributes: Option<Reply>,
    registry: &Registry,
) -> Result<ArrayMetadata> {
    let document =
        document.ok_or_else(|| Error::new(ErrorKind::Config, "there is no zarr.json or .zarray"))?;
    let node = document
        .into_object()
        .and_then(|json| NodeMetadata::from_json(&json, registry, Strictness::Tolerant));
    let mut node = node.map_err(|error| error.within(key))?;
    if let Some(reply) = attributes {
        let read =
            reply.into_object().and_then(|json| Attributes::from_json(&json, registry, Strictness::Tolerant));
        node = node.with_v2_attributes(read.map_err(|error| error.within(".zattrs"))?);
    }
    match node {
        NodeMetadata::Array(array) => Ok(*array),
        _ => Err(Error::new(ErrorKind::Config, "describes a group, not an array").within(key)),
    }
}

fn new_document(metadata: &ArrayMetadata) -> Result<Vec<u8>> {
    metadata.to_v3_json().map(Vec::from)
}

fn check_absent(key: &str, reply: Option<Reply>) -> Result<()> {
    reply.map_or(Ok(()), |_| Err(Error::new(ErrorKind::Usage, "exists already").within(key)))
}
