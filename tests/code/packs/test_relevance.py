"""A pack lists all that was asked for while the cap has room, and little else."""


def calling(name, call):
    return f"def {name}(thing):\n    {call}\n"


def test_a_callee_is_located_but_not_described(project):
    project.add('''
        --- a.py
        LIMIT = 5
        def deepest(): ...
        def helper(amount: int, region: str):
            """Works it all out."""
            deepest()
        def pay():
            helper(LIMIT, "")
    ''')
    text = project.pack("pay")
    assert "## Calls\na.py:3-5 helper\n" in text
    assert "a.py:1-1 LIMIT = 5" in text
    assert [each for each in ("Works it", "region: str", "deepest") if each in text] == []


def test_every_caller_is_listed_with_each_of_its_calls(project):
    callers = "".join(calling(f"user{n}", f"pay({n})\n    pay(-{n})") for n in range(15))
    project.write("a.py", f"def pay(n): ...\n{callers}")
    text = project.pack("pay")
    assert all(f" user{n}\n  {3 * n + 3}: pay({n})\n  {3 * n + 4}: pay(-{n})" in text for n in range(15))
    assert "more" not in text
    assert "more: ask for @uses:a.py:1)" in project.pack("pay", cap=120)


def test_very_many_calls_are_all_listed_by_line(project):
    project.write("a.py", "def pay(): ...\n")
    for n in range(15):
        project.write(f"user{n}.py", "from a import pay\n" + calling("use", "pay()\n    pay()\n    pay()"))
    text = project.pack("pay")
    assert text.count("  3: pay()") + text.count(".py:3, 4, 5") == text.count("4, 5") == 15
    assert "## Callers: 45 resolved, in 15 files" in text


def test_guesses_are_folded_only_when_they_swamp_the_resolved_calls(project):
    project.write("a.py", "class Job:\n    def finish(self): ...\n")
    project.write("b.py", "".join(calling(f"guess{n}", "thing.finish()") for n in range(12)))
    assert project.pack("Job.finish").count("(possible)") == 12
    project.write("c.py", "from a import Job\n" + calling("sure", "Job().finish()"))
    text = project.pack("Job.finish")
    assert text.count("(possible)") == 2
    assert "c.py:2-3 sure" in text
    assert "mostly in: b.py (12)\n(10 more: ask for @uses:a.py:2)" in text


def test_calls_through_a_base_class_are_never_folded(project):
    classes = "class Base:\n    def run(self): ...\nclass Job(Base):\n    def run(self): ...\nJob().run()\n"
    project.write("a.py", classes + "".join(f"def use{n}(base: Base):\n    base.run()\n" for n in range(12)))
    assert project.pack("Job.run").count("(possible)") == 12


def test_every_override_and_subtype_outside_tests_is_listed(project):
    jobs = "".join(f"class Job{n}(Base):\n    def run(self): ...\n" for n in range(9))
    project.write("a.py", f"class Base:\n    def run(self): ...\n{jobs}class Special(Job3): ...\n")
    project.write("tests/test_a.py", "from a import Base\n" + jobs.replace("Job", "Fake"))
    method, base = project.pack("Base.run"), project.pack("Base")
    assert method.count("Overridden by a.py") == 9
    assert "(6 more in tests: ask for @uses:a.py:2)" in method
    assert base.count("Extended by a.py") == 10
    assert "Special, through Job3" in base
    assert "Used by: none in the call graph besides its subtypes" in base


def test_a_use_that_the_graph_missed_is_not_hidden_behind_mentions(project):
    project.write("a.py", "class Job:\n    def finish(self): ...\nJob().finish()\n")
    project.write("b.py", "".join(calling(f"hold{n}", f"later(thing.finish, {n})") for n in range(7)))
    project.write("c.py", "# finish early\ndef finish(): ...\nfinish()\n")
    project.write("guide.md", "Now finish.\n")
    text = project.pack("Job.finish")
    assert all(f"later(thing.finish, {n})" in text for n in range(7))
    assert [each for each in ("c.py", "guide.md") if each in text] == []


def test_many_overloads_share_a_line(project):
    overloads = "".join(f"  void write({kind} value) {{}}\n" for kind in ("int", "long", "char", "float", "String"))
    project.write("Log.java", f"class Log {{\n{overloads}}}\n")
    assert "Also defined at Log.java:3-3, 4-4, 5-5, 6-6 Log.write\n" in project.pack("Log.java:2")
