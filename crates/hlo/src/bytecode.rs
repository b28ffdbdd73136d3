//! Modules as bytes: MLIR bytecode, portable artifacts, and the artifacts of `jax.export`.

use std::fmt;
use std::str::FromStr;

use hlo_ir::FunctionType;

use crate::source::{is_jax_artifact, unreadable};
use crate::{Error, ErrorKind, Module, Result};

/// A release of StableHLO, which a portable artifact is written for.
///
/// ```
/// let version: hlo::Version = "1.0.0".parse()?;
/// assert!(hlo::Version::OLDEST < version && version < hlo::Version::CURRENT);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(hlo_ir::Version);

impl Version {
    /// The first that had portable artifacts.
    pub const OLDEST: Self = Self(hlo_ir::Version::OLDEST);
    /// The latest that this build knows.
    pub const CURRENT: Self = Self(hlo_ir::Version::CURRENT);

    /// The one that a portable artifact was written for, or the nearest that this build knows.
    pub fn of_artifact(bytes: &[u8]) -> Option<Self> {
        hlo_bytecode::portable_version(bytes).map(|version| Self(version).clamp(Self::OLDEST, Self::CURRENT))
    }

    /// The major, the minor and the patch number.
    pub const fn numbers(self) -> [i64; 3] {
        [self.0.major as i64, self.0.minor as i64, self.0.patch as i64]
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|why| Error::new(ErrorKind::Usage, why))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Module {
    /// Whether `bytes` start as MLIR bytecode does, which a portable artifact is too.
    pub fn is_bytecode(bytes: &[u8]) -> bool {
        hlo_bytecode::is_bytecode(bytes)
    }

    /// MLIR bytecode, with the locations. After `stablehlo-legalize-to-vhlo` it is a portable artifact.
    ///
    /// ```
    /// let module = hlo::Module::parse("same.mlir", "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }")?;
    /// assert_eq!(hlo::Module::parse("same.mlirbc", module.to_bytecode()?)?.to_string(), module.to_string());
    /// # Ok::<(), hlo::Error>(())
    /// ```
    pub fn to_bytecode(&self) -> Result<Vec<u8>> {
        self.encode(self.ir.vhlo)
    }

    /// The version that `stablehlo-legalize-to-vhlo` or `vhlo-to-version` chose for it, if one has run.
    pub fn vhlo_version(&self) -> Option<Version> {
        self.ir.vhlo.map(Version)
    }

    /// A portable artifact that StableHLO reads from `version` on. An op that is newer than that is an error.
    pub fn to_portable(&self, version: Version) -> Result<Vec<u8>> {
        self.encode(Some(version.0))
    }

    fn encode(&self, portable: Option<hlo_ir::Version>) -> Result<Vec<u8>> {
        let _span = tracing::info_span!("encode").entered();
        let bytes = hlo_bytecode::write(&self.ir, portable, self.name(), &self.source.text);
        bytes.map_err(|error| self.error_at(ErrorKind::Compile, &error.location, error.message))
    }

    fn main_signature(&self) -> Option<FunctionType> {
        self.ir.function("main").map(hlo_ir::Function::signature)
    }
}

/// What `jax.export.Exported.serialize` writes: a function, its gradients, and all that JAX needs to call them.
#[derive(Clone, Debug)]
pub struct JaxArtifact {
    container: hlo_bytecode::Exported,
    modules: Vec<Module>,
    /// For each module: the version that it was written for, and the signature that the rest of the artifact describes.
    originals: Vec<(Version, Option<FunctionType>)>,
}

impl JaxArtifact {
    /// Whether `bytes` start as one does.
    pub fn is_one(bytes: &[u8]) -> bool {
        is_jax_artifact(bytes)
    }

    /// Reads and verifies each of its modules. Errors call it `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let (container, places) = hlo_bytecode::Exported::read(bytes).map_err(|error| unreadable(name, &error))?;
        let (mut modules, mut originals) = (Vec::new(), Vec::new());
        for (order, place) in places.into_iter().enumerate() {
            let name = if order == 0 { format!("the module of {name}") } else { format!("gradient {order} of {name}") };
            let version = Version::of_artifact(&bytes[place.clone()]);
            let version =
                version.ok_or_else(|| Error::new(ErrorKind::Syntax, format!("{name} is no portable artifact")))?;
            let module = Module::parse(&name, &bytes[place])?;
            originals.push((version, module.main_signature()));
            modules.push(module);
        }
        Ok(Self { container, modules, originals })
    }

    /// The function, then its gradient if that was saved, then the gradient of that, and so on.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Like [`JaxArtifact::modules`], for passes to rewrite.
    pub fn modules_mut(&mut self) -> &mut [Module] {
        &mut self.modules
    }

    /// What `jax.export.deserialize` reads. Without a `version`, each module keeps the one that it had.
    ///
    /// It is an error if the signature of a `@main` has changed.
    pub fn to_bytes(&self, version: Option<Version>) -> Result<Vec<u8>> {
        let encode = |(module, (original, signature)): (&Module, &(Version, _))| {
            if module.main_signature() != *signature {
                let message =
                    format!("the signature of `@main` in {} has changed, so JAX could not call it", module.name());
                return Err(Error::new(ErrorKind::Compile, message));
            }
            module.to_portable(version.or(module.vhlo_version()).unwrap_or(*original))
        };
        let modules = self.modules.iter().zip(&self.originals).map(encode).collect::<Result<Vec<_>>>()?;
        self.container.write(&modules).map_err(|why| Error::new(ErrorKind::Compile, why))
    }
}
