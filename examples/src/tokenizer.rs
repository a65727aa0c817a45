//! GPT-2's way from text to tokens and back.

use crate::Result;
use std::path::Path;

/// The tokenizer keeps many times a text's size while it works, so it gets about this many bytes at a time.
const PIECE: usize = 1 << 16;

/// The tokenizer of a `tokenizer.json` file.
pub struct Tokenizer(tokenizers::Tokenizer);

impl Tokenizer {
    /// Reads the file, and checks that it has GPT-2's number of tokens.
    pub fn load(path: &Path, vocabulary: usize) -> Result<Tokenizer> {
        let fault = |cause| format!("{}: {cause}", path.display());
        let mut tokenizer = tokenizers::Tokenizer::from_file(path).map_err(fault)?;
        // Transformers saves the padding and the truncation of its last call in the file.
        tokenizer.with_padding(None).with_truncation(None).map_err(fault)?;
        match tokenizer.get_vocab(true).into_values().max().map_or(0, |last| last as usize + 1) {
            count if count == vocabulary => Ok(Tokenizer(tokenizer)),
            count => Err(fault(format!("it has {count} tokens, but the model has {vocabulary}").into()).into()),
        }
    }

    /// The tokens of a text of any length.
    pub fn encode(&self, mut text: &str) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        while !text.is_empty() {
            // No token spans the end of a word.
            let ends_word = |pair: &[u8; 2]| pair[0].is_ascii_graphic() && matches!(pair[1], b' ' | b'\n');
            let past_piece = text.as_bytes().array_windows().skip(PIECE).position(ends_word);
            let (piece, rest) = text.split_at(past_piece.map_or(text.len(), |past| PIECE + past + 1));
            tokens.extend(self.0.encode_fast(piece, false).map_err(|error| error.to_string())?.get_ids());
            text = rest;
        }
        Ok(tokens)
    }

    /// The text of some tokens. Where they hold only part of a character, it has U+FFFD.
    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        Ok(self.0.decode(tokens, false).map_err(|error| error.to_string())?)
    }
}
