//! Loads the classes of the Smalltalk-80 library. Each is made of all the files that bear its name: one
//! defines it, or else SOM's library does, and the others extend it.

use std::rc::Rc;

use super::reshape::family_of;
use crate::base::{Error, Symbol};
use crate::classes::Classes;
use crate::classes::definition::Visibility;
use crate::classes::loader::Load;
use crate::object::{ClassId, Family};
use crate::syntax::{
    ClassSyntax, Item, Name, SideSyntax, Source, Step, parse_script, source_bytes,
};

/// The classes that the VM knows by index. Their superclasses are the library's to choose.
const KERNEL: [(&str, ClassId, Family); 20] = [
    ("Object", ClassId::OBJECT, Family::Plain),
    ("Class", ClassId::CLASS, Family::Plain),
    ("Metaclass", ClassId::METACLASS, Family::Plain),
    ("SmallInteger", ClassId::INTEGER, Family::Builtin),
    ("Float", ClassId::DOUBLE, Family::Builtin),
    ("UndefinedObject", ClassId::NIL, Family::Builtin),
    ("Boolean", ClassId::BOOLEAN, Family::Plain),
    ("True", ClassId::TRUE, Family::Plain),
    ("False", ClassId::FALSE, Family::Plain),
    ("BlockClosure", ClassId::BLOCK, Family::Builtin),
    ("NiladicBlock", ClassId::BLOCK1, Family::Builtin),
    ("MonadicBlock", ClassId::BLOCK2, Family::Builtin),
    ("DyadicBlock", ClassId::BLOCK3, Family::Builtin),
    ("String", ClassId::STRING, Family::Text),
    ("Symbol", ClassId::SYMBOL, Family::Builtin),
    ("CompiledMethod", ClassId::METHOD, Family::Plain),
    ("PrimitiveMethod", ClassId::PRIMITIVE, Family::Plain),
    ("Array", ClassId::ARRAY, Family::Array),
    ("SystemDictionary", ClassId::SYSTEM, Family::Plain),
    ("Character", ClassId::CHARACTER, Family::Builtin),
];
const LARGE_INTEGERS: [&str; 2] = ["LargePositiveInteger", "LargeNegativeInteger"];

impl Classes {
    /// The indices of the kernel have been set aside.
    pub(in crate::classes) fn load_smalltalk_kernel(&mut self) -> Result<(), Error> {
        for (name, ..) in KERNEL {
            self.library_class(name)?;
        }
        for (index, name) in LARGE_INTEGERS.into_iter().enumerate() {
            self.large_integers[index] = self.library_class(name)?;
        }
        self.table.core_classes = self.table.len();
        self.borrow_block_methods()?;
        for class in self.table.ids().skip(2).step_by(2) {
            self.table.set_name(self.table[class].name, class);
        }
        // To a program, all blocks are of one class.
        for class in [ClassId::BLOCK1, ClassId::BLOCK2, ClassId::BLOCK3] {
            self.table[class].name = self.table[ClassId::BLOCK].name;
        }
        Ok(())
    }

    /// Unwinding, and the loops that began inlined, are as in SOM. They are written once, among its additions.
    fn borrow_block_methods(&mut self) -> Result<(), Error> {
        let source = self.library.block_additions();
        let file = self.parse_file(&source)?;
        for syntax in file.extensions.iter().flat_map(|class| &class.instance_side.methods) {
            if !self.table[ClassId::BLOCK].methods.contains_key(&syntax.selector) {
                let method = self.new_method(ClassId::BLOCK, syntax)?;
                self.install(ClassId::BLOCK, syntax.selector, method, Visibility::Listed);
            }
        }
        Ok(())
    }

    /// `shared` is the source that SOM's library has for it.
    pub(in crate::classes) fn load_parts(
        &mut self,
        name: Symbol,
        shared: Option<Rc<Source>>,
        load: &mut Load,
    ) -> Result<ClassId, Error> {
        let (public, mut definitions) = (self.library.public_name(name), Vec::new());
        let [mut instance_side, mut class_side]: [SideSyntax; 2] = Default::default();
        for source in self.library.parts(name) {
            let script =
                self.compiling(|classes| parse_script(&source, &mut classes.symbols, false))?;
            self.footprint.classes += source_bytes(&source);
            for Item { class, step, .. } in script.items {
                match (class.filter(|class| class.symbol == public), step) {
                    (Some(class), Step::Define(definition)) => {
                        definitions.push((class, definition, source.clone()))
                    }
                    (Some(_), Step::AddMethods { methods: [instance, class], .. }) => {
                        instance_side.methods.extend(instance);
                        class_side.methods.extend(class);
                    }
                    (Some(_), Step::Note { .. }) => {}
                    _ => {
                        return Err(source.error(
                            0,
                            "a file of the library holds its own class, and no statements",
                        ));
                    }
                }
            }
        }
        let fields = |side: usize| -> Vec<Name> {
            definitions.iter().flat_map(|it| it.1.fields[side].iter().flatten().copied()).collect()
        };
        (instance_side.fields, class_side.fields) = (fields(0), fields(1));

        let class = match (definitions.iter().find(|it| it.1.superclass.is_some()), shared) {
            (Some((name, definition, source)), _) => {
                let syntax = ClassSyntax {
                    name: *name,
                    superclass: definition.superclass,
                    instance_side,
                    class_side,
                };
                let superclass = self.load_superclass(&syntax, source, load)?;
                let text = self.symbols.text(public);
                match KERNEL.iter().find(|known| known.0 == text) {
                    Some(&(_, id, family)) => {
                        self.define_class(id, superclass, family, &syntax, source).map(|()| id)?
                    }
                    None => {
                        let family = match LARGE_INTEGERS.contains(&text) {
                            true => Some(Family::Builtin),
                            false => definition.shape.map(family_of),
                        };
                        self.add_class_of(family, superclass, &syntax, source)?
                    }
                }
            }
            (None, Some(source)) => {
                let (mut syntax, _) = self.parse_class(&source, public)?;
                amend(&mut syntax.instance_side, instance_side);
                amend(&mut syntax.class_side, class_side);
                let superclass = self.load_superclass(&syntax, &source, load)?;
                self.add_class(superclass, &syntax, &source)?
            }
            (None, None) => {
                return Err(Error::Source(format!(
                    "no file of the library defines {}",
                    self.symbols.text(public)
                )));
            }
        };
        definitions.iter().try_for_each(|it| self.add_variables(class, &it.1)).map(|()| class)
    }
}

fn amend(side: &mut SideSyntax, extension: SideSyntax) {
    side.methods.retain(|old| extension.methods.iter().all(|new| new.selector != old.selector));
    side.methods.extend(extension.methods);
    side.fields.extend(extension.fields);
}
