//! The limits are the process's, so their test has a process of its own.

use zarrs::array::BytesRepresentation::{BoundedSize, FixedSize, UnboundedSize};
use zarrs::array::CodecOptions;
use zcodecs::{Limits, deflate::GzipCodec, zstd::ZstdCodec};
use zcodecs_zarrs::{compressor, set_limits};

#[test]
fn decoded_sizes_are_bounded() {
    let options = CodecOptions::default();
    // zstd states its decoded size, and gzip does not.
    for codec in [compressor(ZstdCodec::new(1, false)), compressor(GzipCodec::new(1).unwrap())] {
        let encoded = codec.encode(vec![7; 5000].into(), &options).unwrap();
        let decode = |size| codec.decode(encoded.clone(), &size, &options).map_err(|error| error.to_string());

        let mut limits = Limits::default();
        set_limits(limits);
        assert_eq!(decode(UnboundedSize).unwrap(), vec![7; 5000]);
        assert_eq!(decode(BoundedSize(100)).unwrap(), vec![7; 5000]);
        assert!(decode(FixedSize(u64::MAX)).unwrap_err().contains("`decoded_bytes`"));

        (limits.decoded_bytes, limits.padding_bytes) = (4999, 1000);
        set_limits(limits);
        assert!(decode(UnboundedSize).unwrap_err().ends_with("4999 bytes (`decoded_bytes`)"));
        assert!(decode(BoundedSize(100)).unwrap_err().ends_with("1200 bytes (`padding_bytes`)"));
        assert!(decode(FixedSize(5000)).unwrap_err().ends_with("`decoded_bytes` of 4999"));
    }
}
