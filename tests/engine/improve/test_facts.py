import pytest

from engine.improve.facts import changed_facts


@pytest.mark.parametrize(
    ("said", "better", "why"),
    [
        ("I go to the coast by bus.", "I go to Brighton by bus.", "the new name brighton"),
        ("I go to Porto by bus.", "I go to the city by bus.", "the lost name porto"),
        ("I have some cousin.", "I have four cousins.", "a number"),
        ("The ticket cost 15 euro.", "The ticket cost fifty euros.", "a number"),
        ("I no like fish.", "I really like fish.", "negation"),
        ("No, I like fish.", "No, I don't like fish.", "negation"),
        ("This job is good for me.", "This job is good for you.", "who is meant"),
        ("I think bus is late.", "The bus is probably late.", "who is meant"),
        ("He is very tall man.", "She is a very tall person.", "who is meant"),
        ("And she like the dog.", "The dog likes the dog.", "who is meant"),
        ("The shop is open.", "Is the shop open?", "a question"),
        ("I like tea very much.", "I like **tea** a lot.", "a sign that is not spoken"),
        ("I like tea and my mother make it every morning.", "I like tea.", "its length"),
        ("I like tea.", "I like tea, which is a drink made from leaves.", "its length"),
    ],
)
def test_a_changed_fact_is_named(said, better, why):
    assert list(changed_facts(said, better)) == [why]


@pytest.mark.parametrize(
    ("said", "better"),
    [
        ("I have 2 brother. One is in Spain.", "I have two brothers, and one lives in Spain."),
        ("I watch T V and eat China food.", "I watch TV and eat Chinese food."),
        ("I go out and no take umbrella.", "I go out without an umbrella."),
        ("The woman is tired, And sit down.", "The woman is tired, so she sits down."),
        ("The man and the woman eat.", "He and she are eating."),
        ("My uncle, he is fat cook.", "My uncle is a fat cook."),
        ("I eat at school.", "I eat in the school canteen."),
        ("This is dog of Zoë.", "This is Zoë’s dog."),
        ("where is station", "Where is the station?"),
    ],
)
def test_other_words_for_the_same_facts_pass(said, better):
    assert not list(changed_facts(said, better))


def test_a_story_about_others_does_not_become_the_learners_own():
    said, better = "Aunt cook soup.", "My aunt cooks soup."
    assert list(changed_facts(said, better, f"{said} It is hot.")) == ["who is meant"]
    assert not list(changed_facts(said, better, f"{said} I eat it."))
