//! The configuration that numcodecs' checksum codecs share.

/// Defines one of numcodecs' checksum codecs, whose only setting is `location`. The crate that uses this
/// needs a feature `json`.
#[macro_export]
macro_rules! located_checksum_codec {
    ($(#[$doc:meta])* $codec:ident, $name:literal, $default:ident, $checksum:path) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $codec($crate::codec::Location);

        const _: () = {
            use $crate::codec::{ChecksumCodec, Location};

            impl $codec {
                /// The codec, with the checksum at `location`.
                pub fn new(location: Location) -> Self {
                    Self(location)
                }
            }

            impl Default for $codec {
                fn default() -> Self {
                    Self(Location::$default)
                }
            }

            impl $crate::NamedCodec for $codec {
                fn name(&self) -> &'static str {
                    $name
                }

                #[cfg(feature = "json")]
                fn config(&self) -> Option<$crate::json::Value> {
                    Some($crate::json::json!({ "location": self.0.name() }))
                }
            }

            impl ChecksumCodec for $codec {
                fn checksum(&self, data: &[u8]) -> u32 {
                    $checksum(data)
                }

                fn location(&self) -> Location {
                    self.0
                }
            }

            #[cfg(feature = "json")]
            impl $crate::json::FromConfig for $codec {
                const NAMES: &'static [&'static str] = &[$name];

                fn read(config: &$crate::json::Config<'_>) -> Option<Self> {
                    let location = config.member("location").nullable().choice(&Location::NAMES);
                    Some(location.map_or_else(Self::default, Self))
                }
            }
        };
    };
}
