//! Mutating text by tokens and lines. A changed byte seldom leaves a text that gets past the parser.

use std::collections::HashMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const EDGE_NUMBERS: &str = "0 0 1 1 2 3 7 64 -1 -2 ? * 255 65536 2147483647 2147483648 4294967296 \
    4611686018427387904 9223372036854775807 -9223372036854775808 18446744073709551616 1e39 0x7FC00000";
const ELEMENT_TYPES: &str = "i1 i2 i3 i4 i8 i32 i64 ui4 ui8 ui32 ui64 f4E2M1FN f8E4M3FN f8E8M0FNU bf16 f16 f32 f64 \
    complex<f32> complex<f64> index !quant.uniform<i8:f32,0.5:3>";

pub struct Mutator {
    /// The tokens of all seeds, in order.
    tokens: Vec<&'static str>,
    /// For each pair of tokens, the places in `tokens` that follow it.
    places_after: HashMap<[&'static str; 2], Vec<usize>>,
}

impl Mutator {
    pub fn new(seeds: &'static [String]) -> Self {
        let tokens = Vec::from_iter(seeds.iter().flat_map(|seed| tokens(seed)));
        let mut places_after = HashMap::<_, Vec<_>>::new();
        for place in 2..tokens.len() {
            places_after.entry([tokens[place - 2], tokens[place - 1]]).or_default().push(place);
        }
        Self { tokens, places_after }
    }

    /// `None` leaves the input to a mutator of bytes.
    pub fn mutate(&self, input: &[u8], seed: u64) -> Option<String> {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut text = tokens(str::from_utf8(input).ok().filter(|text| !text.is_empty())?);
        let at = random.random_range(0..text.len());
        let end = text.len().min(at + random.random_range(0..12));
        let line_start = |at: usize| text[..at].iter().rposition(|token| *token == "\n").map_or(0, |it| it + 1);
        let line_end =
            |at: usize| text[at..].iter().position(|token| *token == "\n").map_or(text.len(), |it| at + it + 1);
        match random.random_range(0..16) {
            0..=6 => {
                let (at, new) = self.replacement(&text, random)?;
                text[at] = new;
            }
            // A size or an element type mostly has to change everywhere for the types to agree.
            7..=9 => {
                let (at, new) = self.replacement(&text, random)?;
                let old = text[at];
                text.iter_mut().filter(|token| **token == old).for_each(|token| *token = new);
            }
            10 => _ = text.splice(at..end, self.continuation(&text[..at], random)?.iter().copied()),
            11 => _ = text.drain(at..end),
            12 => _ = text.drain(line_start(at)..line_end(at)),
            13 => {
                let place = line_start(random.random_range(0..text.len()));
                let line = Vec::from_iter(text.drain(line_start(at)..line_end(at)));
                let place = place.min(text.len());
                text.splice(place..place, line);
            }
            _ => return None,
        }
        Some(text.concat())
    }

    /// A place in `text`, and a token that could stand there.
    fn replacement<'a>(&self, text: &[&'a str], random: &mut Xoshiro256PlusPlus) -> Option<(usize, &'a str)> {
        let places = Vec::from_iter((0..text.len()).filter(|at| text[*at].ends_with(char::is_alphanumeric)));
        let at = *places.choose(random)?;
        let words = |list: &'static str| Vec::from_iter(list.split(' '));
        let choices = match text[at].chars().next()? {
            sigil @ ('%' | '@') => text.iter().copied().filter(|token| token.starts_with(sigil)).collect(),
            '0'..='9' if random.random_bool(0.8) => words(EDGE_NUMBERS),
            _ if words(ELEMENT_TYPES).contains(&text[at]) => words(ELEMENT_TYPES),
            _ => vec![*self.continuation(&text[..at], random)?.first()?],
        };
        Some((at, choices.choose(random)?))
    }

    /// Some tokens that follow the last two of `before` in a seed.
    fn continuation(&self, before: &[&str], random: &mut Xoshiro256PlusPlus) -> Option<&[&'static str]> {
        let places_after: &HashMap<[&str; 2], _> = &self.places_after;
        let start = *places_after.get(before.last_chunk::<2>()?)?.choose(random)?;
        Some(&self.tokens[start..self.tokens.len().min(start + random.random_range(1..24))])
    }
}

/// Names, runs of digits, and single characters, which together spell `text`. The `x` of a shape stands alone.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let continues = |next: char| match first {
            'x' => false,
            '0'..='9' => next.is_ascii_digit(),
            '%' | '@' | 'a'..='z' | 'A'..='Z' => next.is_ascii_alphanumeric() || next == '_',
            _ => false,
        };
        let rest = text[first.len_utf8()..].trim_start_matches(continues);
        tokens.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    tokens
}
