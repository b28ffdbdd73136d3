//! Affine maps and sets, which the IR keeps as text.

use super::cursor::{Cursor, Result};
use super::decoder::Decoder;
use super::types::joined;

/// The kinds of map, in the lowest two bits of its number of dimensions.
const IDENTITY: u64 = 0;
const PERMUTATION: u64 = 1;
const PROJECTION: u64 = 2;

const OPERATORS: [&str; 5] = ["+", "*", "mod", "floordiv", "ceildiv"];

impl Decoder<'_> {
    pub fn affine_map(&mut self, data: &mut Cursor) -> Result<String> {
        let both = data.varint()?;
        let (dimensions, dimension) =
            (self.names('d', both >> 2, data)?, |data: &mut Cursor| Ok(format!("d{}", data.varint()?)));
        let (symbols, results) = match both & 3 {
            IDENTITY => (String::new(), dimensions.clone()),
            PERMUTATION => {
                (String::new(), joined((0..both >> 2).map(|_| dimension(data)).collect::<Result<Vec<_>>>()?))
            }
            PROJECTION => (String::new(), joined(data.list(dimension)?)),
            _ => (self.symbols(data)?, joined(data.list(|data| self.expression(data))?)),
        };
        Ok(format!("affine_map<({dimensions}){symbols} -> ({results})>"))
    }

    pub fn affine_set(&mut self, data: &mut Cursor) -> Result<String> {
        let count = data.varint()?;
        let (dimensions, symbols) = (self.names('d', count, data)?, self.symbols(data)?);
        let sides = data.list(|data| self.expression(data))?;
        let are_equalities = data.bytes(sides.len() as u64)?;
        let constraints =
            sides.into_iter().zip(are_equalities).map(|(side, it)| side + if *it == 0 { " >= 0" } else { " == 0" });
        Ok(format!("affine_set<({dimensions}){symbols} : ({})>", joined(constraints)))
    }

    fn names(&mut self, letter: char, count: u64, at: &Cursor) -> Result<String> {
        self.spend((count as usize).saturating_mul(2 * size_of::<String>()), at)?;
        Ok(joined((0..count).map(|place| format!("{letter}{place}"))))
    }

    fn symbols(&mut self, data: &mut Cursor) -> Result<String> {
        let count = data.varint()?;
        Ok(if count == 0 { String::new() } else { format!("[{}]", self.names('s', count, data)?) })
    }

    fn expression(&mut self, data: &mut Cursor) -> Result<String> {
        let (start, kind) = (*data, data.varint()?);
        let operator = match kind {
            0 => return Ok(format!("d{}", data.varint()?)),
            1 => return Ok(format!("s{}", data.varint()?)),
            2 => return Ok(data.signed()?.to_string()),
            _ => *OPERATORS
                .get(kind as usize - 3)
                .ok_or_else(|| start.error(format!("there is no affine operator {kind}")))?,
        };
        let mut side = || {
            let text = self.nested(&start, |decoder| decoder.expression(data))?;
            self.spend(text.len(), &start)?;
            Ok(if operator != "+" && text.contains(' ') { format!("({text})") } else { text })
        };
        Ok(format!("{} {operator} {}", side()?, side()?))
    }
}
