import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mvcore import CPSPAN, InputError
from mvcore.data.catalogue import CATALOGUE
from mvcore.data.hiding import MECHANISMS
from mvcore.data.scaling import SCALINGS
from mvcore.spec import SETTINGS, RunSpec


def values_of(setting):
    if setting.kind is str:
        values = st.sampled_from(setting.choices or tuple(CATALOGUE))
    else:
        values = (st.integers if setting.kind is int else st.floats)(setting.least, setting.most)
    if setting.shape == "by view":
        values = st.dictionaries(st.text(min_size=1).map(str.strip), values)
    return values | st.just(setting.default)


specs = st.builds(RunSpec, **{name: values_of(setting) for name, setting in SETTINGS.items()})


@settings(derandomize=True, deadline=None, max_examples=50)
@given(specs, specs)
def test_a_link_gives_back_the_spec(spec, base):
    assert RunSpec.from_strings(spec.to_strings(base), base) == (spec, [])


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("text", ["", "nan", "-inf", "-1", "1e999", "9" * 5000, "<b>\x00", "1,2"])
def test_nonsense_in_a_link_is_reported_and_the_rest_is_kept(name, text):
    other = "beta" if name == "alpha" else "alpha"
    spec, problems = RunSpec.from_strings({name: text, other: "0.25", "utm_source": "mail"})
    assert spec == RunSpec(**{other: 0.25})
    assert len(problems) == 1 and name in problems[0] and len(problems[0]) < 300


def test_numpy_numbers_become_plain_ones():
    spec = RunSpec(k=np.int64(3), alpha=np.float32(0.5), beta=0, mechanism=np.str_("class"))
    assert repr(spec) == repr(RunSpec(k=3, alpha=0.5, beta=0.0, mechanism="class"))


@pytest.mark.parametrize("changes", [{"k": 2.5}, {"k": True}, {"seed": None}, {"gamma": 1}])
def test_bad_settings_are_refused_by_name(changes):
    with pytest.raises(InputError, match=next(iter(changes))):
        RunSpec().replace(**changes)


def test_the_declarations_match_what_they_describe():
    assert SETTINGS["mechanism"].choices == MECHANISMS
    assert SETTINGS["view_scaling"].choices == SCALINGS
    assert {name for name, s in SETTINGS.items() if s.for_model} <= set(CPSPAN().get_params())
    for setting in SETTINGS.values():
        assert [setting.check(value) for value in setting.grid] == list(setting.grid)
