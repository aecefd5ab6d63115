//! A [`Snapshot`] as bytes, and in serde's data model.

use std::fmt;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::Snapshot;
use crate::Error;

/// What errors call it, in place of a file's name.
const LABEL: &str = "the snapshot";

impl Snapshot {
    /// The bytes of its checkpoint.
    ///
    /// # Errors
    /// [`Error::Input`] as for [`save`](Self::save).
    pub fn to_bytes(&self) -> crate::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.check_loadable()?;
        self.write(&mut bytes).map_err(|source| Error::File { path: LABEL.into(), source })?;
        Ok(bytes)
    }

    /// Reads the bytes of a checkpoint that this release or any earlier one wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`] or [`Error::Newer`], as for [`load`](Self::load).
    pub fn from_bytes(bytes: &[u8]) -> crate::Result<Self> {
        Self::read(bytes, Some(bytes.len() as u64), Path::new(LABEL))
    }
}

/// A snapshot is written as the bytes of its checkpoint, or as their Base64 in a format for people to read. So every
/// bit survives any format, and every later release reads it.
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = self.to_bytes().map_err(ser::Error::custom)?;
        if serializer.is_human_readable() {
            serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
        } else {
            serializer.serialize_bytes(&bytes)
        }
    }
}

/// It is checked as [`Snapshot::load`] checks a file.
impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_string(Checkpoint)
        } else {
            deserializer.deserialize_byte_buf(Checkpoint)
        }
    }
}

/// Takes either form, because serde calls any format readable inside a flattened struct or an untagged enum.
struct Checkpoint;

impl de::Visitor<'_> for Checkpoint {
    type Value = Snapshot;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a Carom checkpoint, as bytes or Base64")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Snapshot, E> {
        Snapshot::from_bytes(bytes).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Snapshot, E> {
        let bytes =
            BASE64_STANDARD.decode(text).map_err(|error| E::custom(format!("{LABEL} is not Base64: {error}")))?;
        self.visit_bytes(&bytes)
    }
}
