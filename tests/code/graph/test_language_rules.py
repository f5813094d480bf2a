"""One language's rules hold in that language, and in no other."""

import pkgutil

import pytest

from ctxls.code.languages import all_languages
from ctxls.code.languages.common.reader import Reader
from tests.support.marks import check_marks


@pytest.mark.parametrize("language", all_languages(), ids=lambda language: language.name)
def test_a_language_names_a_reader_that_exists(language):
    assert issubclass(pkgutil.resolve_name(language.reader), Reader)


def test_a_leading_underscore_hides_a_name_from_a_wildcard_in_python_alone(project):
    project.add("""
        --- tools.py
        def _hidden(): ...
        --- main.py
        from tools import *
        _hidden()  # @may _hidden
        --- tools.h
        static void _helper(void) {}
        --- main.c
        #include "tools.h"
        void run(void) { _helper(); }  // @calls _helper
    """)
    check_marks(project)


def test_two_underscores_make_no_special_method_in_javascript(project):
    project.add("""
        --- a.js
        export function __extend() {}
        --- b.js
        __extend()  // @may __extend
    """)
    check_marks(project)


def test_a_collection_has_the_methods_of_its_own_language(project):
    project.add("""
        --- a.py
        class Item:
            def price(self): ...
        def total(items: list[Item]):
            items.pop().price()  # @calls Item.price
            items.shift().price()  # @may Item.price
        --- Shop.java
        import java.util.List;
        class Part { void weigh() {} }
        class Shop { List<Part> parts() { return null; } }
        --- use.kt
        fun use(shop: Shop) {
            shop.parts().firstOrNull()?.weigh()  // @calls Part.weigh
        }
    """)
    check_marks(project)
