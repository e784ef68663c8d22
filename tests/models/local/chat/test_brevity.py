from voice_agent.models.local.chat.brevity import is_long_enough, is_looping


def test_a_long_reply_ends_at_a_sentence_but_not_at_an_abbreviation():
    long = "word " * 50
    assert is_long_enough(f"{long}finished.", " Next")
    assert not is_long_enough(f"{long}Dr.", " Patel")
    assert not is_long_enough("Finished.", " Next")


def test_a_loop_is_told_from_ordinary_repetition():
    assert is_looping("Well. " + "I am here to help. " * 3)
    assert not is_looping("Your dentist is Dr Patel. Your doctor is Dr Patel too.")
