from policy.phrases.phrasebook import Phrasebook

ENGLISH = Phrasebook(
    name="English",
    local_voice="en_US-ljspeech-medium",
    answering="Hello, this is {agent}, an AI assistant.",
    calling="Hello, this is {agent}, an AI assistant.",
    calling_for="Hello, this is {agent}, an AI assistant calling for {owner}.",
    how_can_i_help="How can I help?",
    have_a_moment="Do you have a moment?",
    consent_question=(
        "May I keep a written record of this call? Say yes or press 1. You can withdraw with the star key."
    ),
    consent_again="May I keep a written record of this call? Please say yes or no.",
    consent_notice="A written record of this call is kept. To object, say so or press the star key, at any time.",
    storing="Thank you.",
    not_storing="I will keep no record of what is said.",
    erased="Understood. No record of what is said on this call is kept.",
    pin_accepted="Thank you, your PIN is accepted.",
    pin_wrong="That PIN is not right.",
    pin_locked="I cannot check a PIN now.",
    keys_withheld="I cannot take those digits. A PIN works only from your own number. Anything else, please say.",
    message_read_back="Your message is: {message} Shall I store that and pass it on?",
    yes_or_no="Please say yes or no.",
    message_taken="Thank you, I will pass it on.",
    message_not_taken="I have not stored that message. Would you like to say it again?",
    transferring="One moment, I am putting you through.",
    transfer_failed="I could not reach them. Would you like to leave a message?",
    still_there="Are you still there?",
    goodbye="I have to end the call now. Goodbye.",
    voicemail_message="Please call back on {number}. Thank you.",
    passing_on="I was asked to tell you this: {wording}",
    did_you_get_that="Did you get that?",
    filler="One moment, I am working on that.",
    one_moment="One moment, please.",
    no_reply="Sorry, I could not answer that. Could you say it again?",
    no_answer_from_tool="I got no answer from {tool}, so I cannot tell whether it went through.",
    common_words="the i you is are to and it this that my what can have for of do not yes with please be your we",
    dangling_words=(
        "a an the my your his our their that this some any every another last next "
        "about after at before between by for from in into near of on than to until with without "
        "and because but if or so unless when whether while like maybe um uh er erm hmm "
        "i i'm i'd i'll i've we they he she am are is was were will would could should "
        "add ask book call email find get make need order put remind send set tell text want"
    ),
)
