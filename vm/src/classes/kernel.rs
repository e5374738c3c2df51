//! Loads the classes that the VM knows by index.

use super::definition::Visibility;
use super::{Body, Class, Classes, Method, library};
use crate::base::{Dialect, Error, Symbol};
use crate::object::{ClassId, Family, KERNEL, MethodId};
use crate::syntax::{Folder, parse_file};

/// Stands for a class in the declarations of the methods that no class has. No source can spell it.
pub(crate) const INTERNAL_CLASS: &str = "(VM)";

/// The additions stand in front of these methods of Object, and call them by the second name.
const WRAPPED: [(&str, &str); 2] = [
    ("error:", "unhandledError:"),
    ("doesNotUnderstand:arguments:", "unhandledMessage:arguments:"),
];

impl Classes {
    pub(crate) fn load_kernel(&mut self) -> Result<(), Error> {
        for name in MethodId::OF_THE_VM.map(|method| method.1) {
            let primitive = (self.find_primitive)(INTERNAL_CLASS, name)
                .expect("the VM declares its own methods");
            self.add_method(Method::new(
                Symbol::DO_IT,
                ClassId::CELL,
                None,
                Body::Primitive(primitive),
            ));
        }
        let placeholder = self.symbols.intern("internal");
        for _ in 0..2 + 2 * KERNEL.len() {
            self.table.classes.push(Class::new(placeholder, Family::Internal));
        }
        self.table.core_classes = self.table.len();
        match self.dialect {
            Dialect::Som => self.load_som_kernel()?,
            Dialect::St80 => self.load_smalltalk_kernel()?,
        }
        self.class_changed(ClassId::OBJECT);
        Ok(())
    }

    fn load_som_kernel(&mut self) -> Result<(), Error> {
        for &(id, name, superclass, family) in KERNEL {
            let symbol = self.symbols.intern(name);
            // SOM has no Character, so a program's class of that name is something else.
            let key =
                if id == ClassId::CHARACTER { self.library.private_name(symbol) } else { symbol };
            let source = self.find_source(key)?.expect("the kernel is embedded");
            let (syntax, extensions) = self.parse_class(&source, symbol)?;
            if syntax.superclass.map_or("Object", |name| self.symbols.text(name.symbol))
                != superclass
            {
                let message = format!("the superclass of {name} must be {superclass}");
                return Err(source.error(syntax.name.position, message));
            }
            if let Some(extension) = extensions.first() {
                return Err(
                    source.error(extension.name.position, "a kernel class's file cannot extend")
                );
            }
            let superclass = self.symbols.find(superclass).and_then(|name| self.table.named(name));
            self.define_class(id, superclass, family, &syntax, &source)?;
            self.table.by_name.insert(key, id);
        }
        for (public, renamed) in WRAPPED
            .map(|(public, renamed)| (self.symbols.intern(public), self.symbols.intern(renamed)))
        {
            let object = &mut self.table[ClassId::OBJECT];
            let original = object.methods.remove(&public);
            object.methods.extend(original.map(|method| (renamed, method)));
            let order = object.listed.remove(&public);
            object.listed.extend(order.map(|order| (renamed, order)));
        }
        for source in library::sources(Folder::Additions) {
            for extension in parse_file(&source, &mut self.symbols)?.extensions {
                self.extend_class(&extension, &source, Visibility::Addition)?;
            }
        }
        Ok(())
    }
}
