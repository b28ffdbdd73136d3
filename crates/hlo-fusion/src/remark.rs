//! Notes for the user.

use hlo_ir::Location;

/// Something to tell the user about an op, such as why its value is stored.
pub struct Remark {
    pub location: Location,
    pub message: String,
}
