//! The groups above a folder, whose consolidated metadata repeats what is in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use zcodecs::json::Strictness;
use zcodecs::{Registry, ZarrFormat};
use zcodecs_dataset::{Consolidated, Node};

use crate::failure::{Failure, Place, Result};
use crate::folders::{key_of, open_node, open_values};
use crate::staging::{self, Staged};

/// A group that a folder is a member of, or a member of a member.
pub struct Ancestor {
    pub folder: PathBuf,
    /// The way from it down to that folder.
    pub path: String,
}

/// Those of the folder as it is named, and of the place that its links lead to.
pub fn ancestors_of(folder: &Path, registry: &Registry) -> Result<Vec<Ancestor>> {
    let mut found = Vec::<Ancestor>::new();
    for way in [staging::resolve(folder).at(folder)?, std::path::absolute(folder).at(folder)?] {
        let is_group = |group: &&Path| open_values(group, registry).is_ok_and(|node| node.array().is_none());
        // What comes before a `..` has been left again.
        let below = way.ancestors().take_while(|part| !part.ends_with(".."));
        for group in below.filter_map(Path::parent).take_while(is_group) {
            let ancestor = Ancestor { folder: group.canonicalize().at(group)?, path: key_of(&way, group) };
            if !found.iter().any(|other| other.folder == ancestor.folder && other.path == ancestor.path) {
                found.push(ancestor);
            }
        }
    }
    Ok(found)
}

impl Ancestor {
    pub fn open(&self, registry: &Registry) -> Result<(Node, Option<Consolidated>)> {
        let group = open_node(&self.folder, &self.folder, registry, Strictness::Tolerant)?;
        let copy = Consolidated::of(&group, registry).at(&self.folder)?;
        Ok((group, copy))
    }
}

/// An unfinished array or group, which the groups above will list once it is in place.
pub struct Member {
    pub staged: Staged,
    ancestors: Vec<Ancestor>,
}

impl Member {
    pub fn new(
        destination: &Path,
        source: &Path,
        format: ZarrFormat,
        force: bool,
        registry: &Registry,
    ) -> Result<Self> {
        let (staged, ancestors) =
            (Staged::zarr(destination, source, force)?, ancestors_of(destination, registry)?);
        // A copy that cannot be updated is found before the work, and not after it.
        for ancestor in &ancestors {
            if ancestor.open(registry)?.0.format() != format && !ancestor.path.contains('/') {
                let why = "would be in a group of the other Zarr version, where readers do not see it; recode the whole group";
                return Err(Failure::Usage(why.into())).at(destination);
            }
        }
        Ok(Self { staged, ancestors })
    }

    /// `documents` are all the metadata in it, by key.
    pub fn commit(self, documents: &[(String, String)], registry: &Registry) -> Result<()> {
        let update = |ancestor: &Ancestor| {
            // Other runs may be replacing other members. Not every system can lock a folder.
            let _lock = File::open(&ancestor.folder).and_then(|folder| folder.lock().map(|()| folder));
            let Some(mut copy) = ancestor.open(registry)?.1 else { return Ok(()) };
            copy.replace(&ancestor.path, documents.iter().map(|(key, text)| (&**key, &**text)), registry)?;
            let (name, text) = copy.document();
            Ok::<_, Failure>(Staged::rewrite(&ancestor.folder.join(name), &text)?)
        };
        self.staged.commit_then(|| {
            self.ancestors.iter().try_for_each(|ancestor| {
                update(ancestor)
                    .within("the output is in place, and this consolidated metadata is now stale")
                    .at(&ancestor.folder)
            })
        })
    }
}
