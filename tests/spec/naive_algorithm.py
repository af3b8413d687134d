from tests.helpers.naive_algorithm import decide as decide
