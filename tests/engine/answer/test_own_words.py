from itertools import compress

from engine.answer.own_words import own_words


def kept(*answers, questions=()):
    words = [answer.split() for answer in answers]
    return [
        " ".join(compress(*pair)) for pair in zip(words, own_words(words, questions), strict=True)
    ]


def test_a_repeated_sentence_counts_once():
    assert kept("I like dogs. " * 7) == ["I like dogs."]


def test_a_repeat_with_a_misheard_word_counts_once():
    once = "My brother works in a large bank near the old station."
    assert kept(f"{once} {once.replace('large', 'lodge')}") == [once]


def test_the_same_answer_to_two_questions_counts_once():
    assert kept("Yes I do.", "yes, I do") == ["Yes I do.", ""]


def test_the_question_and_fillers_do_not_count():
    questions = ["Where do you live?", "Is it better to travel alone or with friends?"]
    answer = "Where do you live? Um, I am in Rome. Is it better to travel alone? No."
    assert kept(answer, questions=questions) == ["I am in Rome. No."]


def test_everyday_phrases_may_recur():
    answer = "I want to go home and then I want to go out"
    assert kept(answer) == [answer]
