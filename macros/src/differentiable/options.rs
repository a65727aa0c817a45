//! What goes in the attribute's parentheses.

use proc_macro2::{Ident, Span};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, ExprPath, Result, Token};

/// How the derivative is had.
#[derive(Clone, Default)]
pub enum Method {
    /// From the function's source.
    #[default]
    Source,
    /// From its source, and as a formula that can be mapped over tensors.
    Pointwise,
    /// By running it on a tape.
    Tape,
    /// From the user's function.
    Rule(ExprPath),
}

#[derive(Clone, Default)]
pub struct Options {
    pub method: Method,
    /// The arguments that `grad` differentiates. With none, it is the first that can have a gradient.
    pub wrt: Vec<Ident>,
    /// Whether the result is a loss with more values beside it.
    pub has_aux: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Options> {
        let mut options = Options::default();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            let method = match name.to_string().as_str() {
                "aux" => {
                    options.has_aux = true;
                    None
                }
                "wrt" => {
                    let names;
                    syn::parenthesized!(names in input);
                    options.wrt.extend(Punctuated::<Ident, Token![,]>::parse_terminated(&names)?);
                    None
                }
                "pointwise" => Some(Method::Pointwise),
                "tape" => Some(Method::Tape),
                "rule" => Some(input.parse::<Token![=]>().and_then(|_| input.parse()).map(Method::Rule)?),
                _ => {
                    return Err(Error::new(
                        name.span(),
                        "expected `wrt(..)`, `aux`, `pointwise`, `tape` or `rule = ..`",
                    ));
                }
            };
            if let Some(method) = method
                && !matches!(std::mem::replace(&mut options.method, method), Method::Source)
            {
                return Err(Error::new(name.span(), "choose one of `pointwise`, `tape` and `rule`"));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    pub fn for_method(&self) -> Result<()> {
        if self.wrt.is_empty() && !self.has_aux && !matches!(self.method, Method::Pointwise) {
            return Ok(());
        }
        Err(Error::new(
            Span::call_site(),
            "`wrt`, `aux` and `pointwise` are for free functions; call the method from one",
        ))
    }

    pub fn for_block(&self) -> Result<()> {
        if let Method::Rule(rule) = &self.method {
            return Err(Error::new_spanned(
                rule,
                "a rule is for one method; put `#[differentiable(rule = ..)]` on it too",
            ));
        }
        self.for_method()
    }
}
