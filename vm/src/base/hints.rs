//! What to tell someone who writes Smalltalk-80 in the dialect SOM.

/// Well-known names of Smalltalk-80, each with how SOM says it. Nothing, if SOM has no way.
const NAMES: &[(&str, &str)] = &[
    ("size", "`length`"),
    ("\\\\", "`%`"),
    ("quo:", "`/`"),
    ("~~", "`~=`"),
    ("bitAnd:", "`&`"),
    ("bitShift:", "`<<` or `>>>`"),
    (">>", "`>>>`"),
    ("|", "`||`"),
    ("hash identityHash", "`hashcode`"),
    ("add: addLast:", "`append:`, to a Vector"),
    ("addAll: addAllLast:", "`appendAll:`, to a Vector"),
    ("removeLast", "`remove`, to a Vector"),
    ("includes:", "`contains:`"),
    ("includesKey:", "`containsKey:`"),
    ("copyFrom:to:", "`substringFrom:to:`, to a String"),
    ("copyWith:", "`extendedWith:`"),
    ("keysDo: keysAndValuesDo: doWithIndex: withIndexDo:", "`doIndexes:`"),
    ("atAllPut:", "`putAll:`"),
    ("substrings: subStrings: splitOn: tokenize:", "`split:`"),
    ("startsWith:", "`beginsWith:`"),
    ("isDigit", "`isDigits`, to a String"),
    ("isLetter", "`isLetters`, to a String"),
    ("isSeparator", "`isWhiteSpace`, to a String"),
    ("asFloat", "`asDouble`"),
    ("rounded", "`round`"),
    ("truncated asNumber", "`asInteger`"),
    ("basicNew", "`new`"),
    ("instVarNames allInstVarNames", "`fields`"),
    ("includesSelector:", "`hasMethod:`"),
    ("perform:with: perform:with:with:", "`perform:withArguments:`"),
    ("whileTrue repeat", "`whileTrue: [ ]`"),
    ("whileFalse", "`whileFalse: [ ]`"),
    ("->", "`Pair withKey:andValue:`"),
    ("OrderedCollection", "`Vector`"),
    ("Transcript", "`print` or `println`, to the object itself"),
    ("Smalltalk", "`system`"),
    ("Association", "`Pair`"),
    ("Float", "`Double`"),
    ("SmallInteger LargePositiveInteger", "`Integer`"),
    ("BlockClosure", "`Block`"),
    ("UndefinedObject", "`Nil`"),
    ("Random", "`atRandom`, to an Integer"),
    ("Time", "`system ticks`"),
    (
        "Bag SortedCollection Interval LinkedList IdentitySet IdentityDictionary ByteArray Collection",
        "",
    ),
    (
        "ReadStream WriteStream ReadWriteStream FileStream Fraction Number Magnitude Point Date TestCase",
        "",
    ),
    (
        "isEmpty notEmpty isNotEmpty ifEmpty: ifNotEmpty: detect: detect:ifNone: do:separatedBy: reverseDo:",
        "",
    ),
    (
        "collect: select: reject: inject:into: anySatisfy: allSatisfy: reverse reversed sort sort: copy",
        "",
    ),
    (
        "asOrderedCollection asSortedCollection asBag asSet asArray addFirst: at:ifAbsent: removeKey:",
        "",
    ),
    (
        "at:ifAbsentPut: asUppercase asLowercase printOn: printString: readStream writeStream cull:",
        "",
    ),
    (
        "@ even odd factorial gcd: squared floor ceiling ln exp bitOr: isZero sign isMemberOf: isString",
        "",
    ),
    ("subclass: subclass:instanceVariableNames:classVariableNames:poolDictionaries:category:", ""),
];

/// `spelling` says how SOM has it, or is empty.
pub(crate) fn dialect_hint(what: &str, spelling: &str) -> String {
    let instead = if spelling.is_empty() {
        String::new()
    } else {
        format!("SOM's way is {spelling}; or else ")
    };
    format!("note: {what} is Smalltalk-80; {instead}run with --dialect st80")
}

/// For a selector or a global that a SOM program has not found.
pub(crate) fn hint_for_name(name: &str) -> Option<String> {
    // SOM reads `16r1F`, `1e6` and `1.5s2` as messages to a number.
    let is_digit = |letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase();
    let ends_number = |(start, digits): (&str, &str)| match start {
        "r" => digits.chars().all(is_digit),
        _ => matches!(start, "e" | "s") && digits.bytes().all(|byte| byte.is_ascii_digit()),
    };
    if name.len() > 1 && name.split_at_checked(1).is_some_and(ends_number) {
        return Some(dialect_hint(
            &format!("a number that ends in `{name}`"),
            "plain decimal digits",
        ));
    }
    let known = NAMES.iter().find(|entry| entry.0.split(' ').any(|known| known == name))?;
    Some(dialect_hint(&format!("`{name}`"), known.1))
}
