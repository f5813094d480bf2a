"""Tests how Ruby code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_constants_and_reopened_classes(project):
    check_marks(
        project.add("""
        --- lib/cart.rb
        class Cart
          def self.open; end
        end
        module Shop
          class Cart
            def initialize; end
            def self.open = new  # @calls Shop::Cart#initialize
          end
        end
        --- lib/more.rb
        class Shop::Cart
          def total; end
        end
        module Shop
          Cart.open.total  # @calls Shop::Cart.open @not cart.rb:2 @calls Shop::Cart#total
          ::Cart.open  # @calls cart.rb:2
          Cart.new  # @calls Shop::Cart @calls Shop::Cart#initialize
          File.open("a")  # @not cart.rb:2
        end
        class Shop::Till
          Cart.open  # @calls cart.rb:2
        end
    """)
    )


def test_calls_resolve_through_mixins_and_singleton_methods(project):
    check_marks(
        project.add("""
        --- a.rb
        class Job
          def self.run; end
          def run; end
          def name; end
          def save; end
          def self.again = run  # @calls Job.run @not Job#run @may Mail.run
        end
        module Named
          def name; end
          module ClassMethods
            def label; end
          end
        end
        module Finder
          extend self
          def find; end
        end
        module Audited
          def deliver = super
        end
        class Mail < Job
          include Named
          extend Finder
          prepend Audited
          before_save :check  # @calls Mail#check
          class << self
            def run = super  # @calls Job.run
          end
          def deliver; end
          def check
            name  # @calls Named#name @not Job#name
            run  # @calls Job#run @not Job.run
            self.class.find  # @calls Finder#find
            deliver  # @calls Audited#deliver
          end
          def save
            super  # @calls Job#save
          end
        end
        Mail.label  # @calls label
        Finder.find  # @calls Finder#find
    """)
    )


def test_a_method_call_resolves_by_its_receiver_and_a_local_hides_it(project):
    check_marks(
        project.add("""
        --- a.rb
        class Square
          def area; end
        end
        Other = Struct.new(:side) do
          def area; end
        end
        def helper; end
        class Holder
          attr_accessor :shape
          alias form shape
          def initialize
            @shape = Square.new
          end
          def spare = @spare ||= Other.new
          def visit
            yield shape
          end
          # @param many [Array<Square>]
          def use(many, unknown)
            @shape.area  # @calls Square#area @not Other#area
            form.area  # @calls Square#area @calls Holder#shape
            self.shape = nil  # @calls Holder#shape
            spare&.area  # @calls Other#area
            spare.side  # @calls Other#side
            many.each { |each| each.area }  # @calls Square#area
            many.map(&:area)  # @calls Square#area
            visit { |each| each.area }  # @calls Square#area
            unknown.area  # @may Square#area @may Other#area
            send :spare  # @calls Holder#spare
            helper  # @calls helper
            helper = 1
            helper  # @not helper
          end
        end
    """)
    )


def test_examples_are_tests_that_know_their_subject(project):
    check_marks(
        project.add("""
        --- lib/cart.rb
        class Cart
          def total; end
        end
        --- spec/cart_spec.rb
        RSpec.describe Cart do
          let(:cart) { described_class.new }
          context "when empty" do
            it "is free" do
              expect(cart.total).to eq 0  # @calls Cart#total
              subject.total  # @calls Cart#total
            end
          end
        end
    """)
    )
    assert project.callers("Cart#total") == {("Cart > when empty > is free", "resolved")}
    assert {each.kind for each in extract("a.rb", project.read("spec/cart_spec.rb")).definitions} == {"test"}


def test_required_files_are_dependencies(project):
    project.add("""
        --- lib/shop/tax.rb
        --- bin/setup.rb
        --- vendor_copy/json.rb
        --- bin/run.rb
        require "shop/tax"
        require "json"
        require_relative "setup"
    """)
    pack = project.pack("bin/run.rb")
    assert ("lib/shop/tax.rb" in pack, "bin/setup.rb" in pack, "json.rb" in pack) == (True, True, False)


def test_a_definition_has_its_signature_summary_and_lines():
    found = extract("a.rb", "class A\n  # Adds up. More.\n  def sum(a, b = 1)\n    a + b\n  end\nend\n").definitions[1]
    assert (found.qualname, found.start, found.line, found.end) == ("A.sum", 2, 3, 5)
    assert (found.signature, found.doc) == ("def sum(a, b = 1)", "Adds up.")


def test_a_missing_end_or_bracket_keeps_the_definitions_below():
    for typed in ("run(1,", "if a", "items.each do |item|", "a = [", "if ready?(a"):
        text = f"class A\n  def a\n    {typed}\n  end\n\n  def b\n  end\nend\ndef c\nend\n"
        found = [(each.qualname, each.end) for each in extract("a.rb", text).definitions]
        assert found == [("A", 8), ("A.a", 4), ("A.b", 7), ("c", 10)], typed
