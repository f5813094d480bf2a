"""A type's pack lists its members wherever they stand, and an interface's lists its implementations."""

import pytest

# In each project, `Till` gets `open` from another file, and `wrong` belongs to something else.
PROJECTS = {
    "go": """
        --- go.mod
        module shop
        --- till.go
        package shop
        type Till struct{ cash int }
        --- more.go
        package shop
        func (t *Till) open() int { return t.cash }
        func wrong(t Till) {}
        --- other/till.go
        package other
        type Till struct{}
        func (Till) wrong() {}
    """,
    "rust": """
        --- Cargo.toml
        [package]
        name = "shop"
        --- src/lib.rs
        mod more;
        mod other;
        pub struct Till;
        --- src/more.rs
        use crate::Till;
        impl Till {
            pub fn open(&self) {}
        }
        --- src/other.rs
        struct Till;
        impl Till {
            fn wrong(other: crate::Till) {}
        }
    """,
    "c++": """
        --- till.h
        namespace shop {
        class Till {
            void open();
        };
        }
        --- more.cpp
        #include "till.h"
        namespace shop { void Till::open() {} }
        void wrong() {}
    """,
    "c++ with using": """
        --- till.h
        namespace shop {
        class Till {
            void open();
        };
        }
        --- more.cpp
        #include "till.h"
        using namespace shop;
        void Till::open() {}
    """,
    "partial class": """
        --- Till.cs
        namespace Shop;
        partial class Till {}
        --- More.cs
        namespace Shop;
        partial class Till {
            void open() {}
        }
    """,
    "extension method": """
        --- Till.cs
        namespace Shop;
        class Till {}
        --- More.cs
        namespace Shop;
        static class More {
            public static void open(this Till till) {}
            public static void wrong(this string text, Till till) {}
        }
    """,
    "kotlin": """
        --- Till.kt
        package shop
        class Till
        --- More.kt
        package shop
        val Till.open get() = 1
        fun wrong(till: Till) {}
    """,
    "swift": """
        --- Till.swift
        import Foundation
        struct Till {}
        --- More.swift
        extension Till {
            func open() {}
        }
    """,
    "ruby": """
        --- till.rb
        require "json"
        class Till
        end
        --- more.rb
        class Till
          def self.open; end
        end
    """,
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_type_lists_the_members_that_other_files_give_it(project, files):
    path = (
        "src/lib.rs" if "Cargo" in files else next(word for word in files.split() if word.lower().startswith("till."))
    )
    pack = project.add(files).workspace.packs.pack("scoped", f"{path}:{project.line(path, ' Till')}")
    members = dict(pack.sections)["Members defined elsewhere"]
    assert "more." in members.lower()
    assert members.count("open") == 1
    assert "wrong" not in members


def test_a_types_own_methods_are_not_its_users_and_a_new_one_is_seen(project):
    text = project.add(PROJECTS["go"]).pack("till.go:2")
    assert "## Used by: 1 resolved\nmore.go:3-3 wrong" in text
    project.write("new.go", "package shop\nfunc (Till) close() {}\n")
    assert "new.go\n  2-2 func (Till) close()" in project.pack("till.go:2")


def test_an_interface_lists_the_types_that_implement_it_without_naming_it(project):
    project.add(PROJECTS["go"]).write("opener.go", "package shop\ntype Opener interface{ open() int }\n")
    assert "Implemented by till.go:2-2 Till\n" in project.pack("Opener")
