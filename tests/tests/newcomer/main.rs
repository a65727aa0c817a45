//! Whole programs as a new user writes them, each beside its PyTorch twin in `twins/`.

mod char_lstm;
mod hmc;
mod length;
mod reinforce;
mod vae;
mod vit;
