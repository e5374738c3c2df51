//! Recognises the methods that intrinsics may stand in for.

use super::{Body, ClassTable, Method};
use crate::base::{Symbol, Symbols};
use crate::object::ClassId;
use crate::syntax::fingerprint;

/// How much is known of a method, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Unknown,
    /// It does what the intrinsic does, but answers something else.
    KnownEffect,
    /// It is the intrinsic, if the methods that it calls are known too.
    Known,
    Primitive,
}

/// Fingerprints of the methods in SOM's library that intrinsics were checked against.
/// A method that is not listed is merely sent.
const SOM_METHODS: &[(&str, &str, u64)] = &[
    ("Block", "whileTrue:", 0x25268e3c4372e45a),
    ("Boolean", "&&", 0x462ae9eda401a278),
    ("Boolean", "ifTrue:ifFalse:", 0xb26aad798725becd),
    ("Boolean", "||", 0x57a94acf113ff894),
    ("Double", "<=", 0xf7e3237a9268543a),
    ("Double", ">", 0x450a118ab91fc607),
    ("Double", ">=", 0x864d7ad41391e066),
    ("False", "and:", 0xd5493dda0fd5e3bc),
    ("False", "ifFalse:", 0x55abe3acde1a030e),
    ("False", "ifTrue:", 0x64ce2c0aa29fe2dc),
    ("False", "not", 0x5ee712d43328281e),
    ("False", "or:", 0x3b40741178275847),
    ("Integer", "<=", 0xf7e3237a9268543a),
    ("Integer", "==", 0xd956d4a96b6a1ca0),
    ("Integer", ">", 0x450a118ab91fc607),
    ("Integer", ">=", 0x864d7ad41391e066),
    ("Integer", "downTo:by:do:", 0x037c390145c315c4),
    ("Integer", "downTo:do:", 0x764aad5f339cad71),
    ("Integer", "timesRepeat:", 0xa0ac06c96b05d3b9),
    ("Integer", "to:by:do:", 0xed414ab9fe52f350),
    ("Integer", "to:do:", 0x6a086ace4177023d),
    ("Integer", "~=", 0x116fb5d081b1d8a1),
    ("Nil", "ifNil:", 0x837e081333228e9c),
    ("Nil", "ifNil:ifNotNil:", 0xff21099e2f86c24d),
    ("Nil", "ifNotNil:", 0xfe0d38e0e842df3a),
    ("Nil", "ifNotNil:ifNil:", 0xedefe072986315d3),
    ("Nil", "isNil", 0x94b557cdc09dce78),
    ("Nil", "notNil", 0xa5fc2fa06e8c57c0),
    ("Object", "<>", 0x7446434ce9d20d8a),
    ("Object", "ifNil:", 0x896abfd768812b91),
    ("Object", "ifNil:ifNotNil:", 0x21cb822c221e17b1),
    ("Object", "ifNotNil:", 0xd2c9fa118ddcb357),
    ("Object", "ifNotNil:ifNil:", 0x4e3c356d2b3fd151),
    ("Object", "isNil", 0xa025098e2bc7fc03),
    ("Object", "notNil", 0x375eaded3aeedb09),
    ("Object", "value", 0x685095b88bc29f64),
    ("Object", "~=", 0x12106f7f4bc99ec4),
    ("True", "and:", 0x8cc5554af2077fe5),
    ("True", "ifFalse:", 0x8992ad5f53311ba7),
    ("True", "ifTrue:", 0x356ea33b82601ee9),
    ("True", "not", 0xee7f766a8a56f241),
    ("True", "or:", 0x7fb3b1ca6a920723),
];
const SOM_WHILE_FALSE: u64 = 0x9b78d91279e4b46e;

/// What a send of `selector` to an instance of `class` would run.
pub(super) fn meaning(
    classes: &ClassTable,
    symbols: &Symbols,
    class: ClassId,
    selector: Symbol,
) -> Meaning {
    let class = classes.present_version(class);
    let found = classes.walk(class, selector).filter(|_| !classes[class].is_dispatching());
    // A method may have been installed under another name, and nil must not pass for an object.
    let is_in_place = |method: &&Method| {
        let is_nil_test = ["ifN", "isNil", "notNil"]
            .iter()
            .any(|start| symbols.text(selector).starts_with(start));
        method.selector == selector
            && (!is_nil_test || (class == ClassId::NIL) == (method.holder == ClassId::NIL))
    };
    let Some(method) = found.map(|method| &classes[method]).filter(is_in_place) else {
        return Meaning::Unknown;
    };
    let syntax = match &method.body {
        Body::Primitive(_) => return Meaning::Primitive,
        Body::Source(syntax) if syntax.source.notation.style().is_some() => {
            return if syntax.source.folder.is_some() { Meaning::Known } else { Meaning::Unknown };
        }
        Body::Source(syntax) if syntax.source.folder.is_some() && method.holder.is_kernel() => {
            return Meaning::Known;
        }
        Body::Source(syntax) if method.holder.is_kernel() => syntax,
        _ => return Meaning::Unknown,
    };
    let print = fingerprint(&syntax.source.text, syntax.range.clone());
    let holder = symbols.text(classes[method.holder].name);
    if print == SOM_WHILE_FALSE {
        Meaning::KnownEffect
    } else if SOM_METHODS.contains(&(holder, symbols.text(selector), print)) {
        Meaning::Known
    } else {
        Meaning::Unknown
    }
}
