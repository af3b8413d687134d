from hypothesis import given
from hypothesis import strategies as st

from structured_rl.exact.products import sum_of_products


@given(st.lists(st.tuples(st.fractions() | st.integers(), st.fractions())))
def test_it_is_the_plain_sum(terms):
    assert sum_of_products(terms) == sum(a * b for a, b in terms)
