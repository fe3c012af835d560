import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats import inter_rater

from medqa_studio.stats.agreement import (
    cohen_kappa,
    fleiss_kappa,
    gwet_ac1,
    krippendorff_alpha,
    raw_agreement,
    with_interval,
)

OVER_UNITS = [raw_agreement, fleiss_kappa, krippendorff_alpha, gwet_ac1]
# Krippendorff's worked example of four observers and twelve units, with gaps.
WITH_GAPS = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]


def verdicts(readers, kinds):
    rng = np.random.default_rng(0)
    truth = rng.integers(kinds, size=(200, 1))
    return np.where(rng.random((200, readers)) < 0.7, truth, rng.integers(kinds, size=(200, readers)))


@pytest.mark.parametrize("kinds", [2, 3, 5])
def test_cohens_kappa_matches_scikit_learn(kinds):
    first, second = verdicts(2, kinds).T
    assert cohen_kappa(zip(first, second, strict=True)) == pytest.approx(cohen_kappa_score(first, second))


@pytest.mark.parametrize(("readers", "kinds"), [(2, 2), (3, 2), (5, 4)])
def test_complete_tables_match_statsmodels(readers, kinds):
    units = verdicts(readers, kinds)
    table, _ = inter_rater.aggregate_raters(units)
    kappa = inter_rater.fleiss_kappa(table)
    assert fleiss_kappa(units) == pytest.approx(kappa)
    # Without gaps the others follow from the two kappas.
    assert krippendorff_alpha(units) == pytest.approx(1 - (1 - kappa) * (1 - 1 / units.size))
    observed = 1 / kinds + inter_rater.fleiss_kappa(table, "uniform") * (1 - 1 / kinds)
    assert raw_agreement(units) == pytest.approx(observed)
    chance = (1 - observed) / (1 - kappa) / (kinds - 1)
    assert gwet_ac1(units) == pytest.approx((observed - chance) / (1 - chance))


def test_alpha_matches_krippendorffs_example():
    assert krippendorff_alpha(WITH_GAPS) == pytest.approx(0.743, abs=5e-4)


def test_each_item_weighs_the_same_however_many_read_it():
    units = ["aa", "aaar", "rrr"]  # agreement (1 + 1/2 + 1) / 3; the share of "a" is 7/12
    assert raw_agreement(units) == pytest.approx(5 / 6)
    assert fleiss_kappa(units) == pytest.approx(23 / 35)
    assert gwet_ac1(units) == pytest.approx(25 / 37)


@pytest.mark.parametrize("figure", OVER_UNITS)
def test_items_with_one_reader_do_not_count(figure):
    assert figure([*WITH_GAPS, "9", ""]) == figure(WITH_GAPS)
    assert figure(["a", "r"]) is None
    assert figure([]) is None


def test_when_everything_is_accepted_only_raw_agreement_and_ac1_are_defined():
    assert [figure(["aa", "aaa"]) for figure in OVER_UNITS] == [1, None, None, 1]
    assert cohen_kappa([("a", "a")] * 3) is None
    assert cohen_kappa([]) is None


def test_the_interval_of_cohens_kappa_matches_statsmodels_on_many_items():
    pairs = np.tile(verdicts(2, 3), (20, 1))
    theirs = inter_rater.cohens_kappa(confusion_matrix(*pairs.T))
    ours = with_interval(cohen_kappa, pairs)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=5e-4)


def test_a_few_items_in_full_agreement_are_not_certain():
    assert with_interval(fleiss_kappa, ["aa", "rr"] * 5).low < 0.7
    assert with_interval(gwet_ac1, ["aa"] * 10).low < 0.8
    assert with_interval(fleiss_kappa, ["aa"] * 10) is None


def coverage(figure, items, readers, studies):
    """A tenth of the items are bad, and a reader errs on one in twenty."""
    rng = np.random.default_rng(0)

    def study(size):
        return np.sort((rng.random((size, 1)) < 0.1) ^ (rng.random((size, readers)) < 0.05)).tolist()

    truth = figure(study(100_000))
    found = [with_interval(figure, study(items)) for _ in range(studies)]
    return np.mean([one.low <= truth <= one.high for one in found if one])


@pytest.mark.parametrize("figure", OVER_UNITS)
def test_intervals_cover_the_truth(figure):
    assert coverage(figure, items=100, readers=3, studies=200) > 0.91
