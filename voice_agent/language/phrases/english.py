from voice_agent.language.phrases.phrasebook import Phrasebook

ENGLISH = Phrasebook(
    code="en",
    name="English",
    local_voice="en_US-ljspeech-medium",
    answering="Hello, thanks for calling. I'm {agent}an AI assistant.",
    answering_for="Hello, thanks for calling. I'm {agent}the AI assistant for {owner}.",
    calling="Hello, this is {agent}an AI assistant.",
    calling_for="Hello, this is {agent}an AI assistant calling for {owner}.",
    how_can_i_help="How can I help?",
    have_a_moment="Do you have a moment?",
    consent_question=(
        "May I keep a written record of this call? Say yes or press 1. You can withdraw with the star key."
    ),
    consent_again=(
        "Sorry, I did not catch that. Is it all right if I write down what we say? "
        "Say yes or no, or press 1 for yes and 2 for no."
    ),
    consent_unclear="I did not get a clear yes, so I will keep no record of what is said.",
    by_key="I am still not sure. Please press 1 for yes, or 2 for no.",
    consent_notice="A written record of this call is kept. To object, say so or press the star key, at any time.",
    storing="Thank you.",
    not_storing="I will keep no record of what is said.",
    erased="Understood. No record of what is said on this call is kept.",
    erase_question="I have paused the record of this call. Do you want me to erase it?",
    erase_again="Should I delete what was said on this call? Say yes or no, or press 1 for yes and 2 for no.",
    not_erased="All right, I will go on keeping the record.",
    pin_accepted="Thank you, your PIN is accepted.",
    pin_wrong="That PIN is not right.",
    pin_locked="I cannot check a PIN now.",
    keys_withheld="I cannot take those digits. A PIN works only from your own number. Anything else, please say.",
    which_message="Of course. What is your message?",
    message_read_back="Your message is: {message} Shall I store that and pass it on?",
    message_again="Sorry, is that message right? Say yes or no, or press 1 for yes and 2 for no.",
    message_taken="Thank you, I will pass it on.",
    message_not_taken="I have not stored that message, so nothing is saved. Would you like to say it again?",
    message_unconfirmed="I have kept that message, marked as not confirmed. Would you like to say it again?",
    message_unchanged="I have kept the message as you first confirmed it. Would you like to change it?",
    message_impossible="I am sorry, I cannot save a message on this call, so nothing is saved. Please call again.",
    your_own_number="I will include the number you are calling from, {number}.",
    which_number="I cannot see your number. Which number should they call you back on?",
    which_number_again="Sorry, I did not get a whole number. Please say it digit by digit, or key it in.",
    no_number="Without a number, they may not be able to call you back.",
    call_back_on="Call back on {number}.",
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
    cannot_hear_you="I cannot hear you. If you are there, please say something or press any key.",
    are_you_a_person="Sorry, one quick check. If you are a person, please say hello or press any key.",
    are_you_a_person_again="If this is not a recording, please say hello or press any key now.",
    withheld_refused="This line takes no calls from withheld numbers, so please call again with your number shown.",
    message_only=(
        "As your number is withheld, I can only take a message. "
        "Please say your name and your message, and stay on the line to confirm it."
    ),
    message_only_again="Please say your message now.",
    new_messages=("You have no new messages.", "You have one new message.", "You have {count} new messages."),
    reminders_soon=("One reminder is due within a day.", "{count} reminders are due within a day."),
    key_for_messages="For messages, ask or press 1.",
    key_for_reminders="For reminders, ask or press 2.",
    message_from="From {caller}: {message}",
    unconfirmed_message_from="From {caller}, not confirmed: {message}",
    a_withheld_number="a withheld number",
    more_messages="There are more. Press 1 to hear them.",
    no_more_messages="That was the last message.",
    wants_own_messages=r"^(?!.*\b(?:remember|remind|leave|send|delete|not|dont)\b)"
    r".*\b(?:messages|voice ?mails?|(?:the|my|next|new) message)\b"
    r"|\b(?:who|anyone|anybody) (?:has )?call(?:ed)?\b",
    wants_own_reminders=r"^(?!.*\b(?:remember|set|add|cancel|delete|not|dont)\b)"
    r".*\b(?:reminders|(?:the|my|next) reminder)\b",
    common_words="the i you is are to and it this that my what can have for of do not yes with please be your we",
    wants_call_back=r"\b(?:call|ring|phone|get)(?:ed|s|ing)? (?:\w+ )?back\b|\bcall-?back|\b(?:call|ring|phone) me\b"
    r"|\breturn (?:\w+ )call|\bgive \w+ a (?:call|ring)",
    wants_message=r"\b(?:leave|take|have|pass on|pass along) (?:\w+ ){0,3}message\b",
    passes_on=r"\b(?:tell|ask|remind) (?:him|her|them|the \w+)\b|\blet (?:\w+ ){1,2}know\b|\bmessage is\b",
    about_phone_number=r"phone|mobile|cell\b|\b(my|your|which|what|best) number|\b(call|ring|reach) (me|you)\b",
    backchannels=(
        "yes|yeah|yea|yah|ya|yep|yup|right|all right|alright|sure|i see|i know|got it|gotcha|of course|indeed"
        "|good|great|fine|cool|nice|lovely|brilliant|perfect|excellent|exactly|true|wow|thanks|thank you|makes sense"
    ),
    stop_words="wait|no|stop|hold on|hang on",
    bare_answers=(
        "yes|yeah|yep|yup|no|nope|not really|not yet|okay|ok|sure|of course|all right|alright|correct|right|exactly"
        "|please|thanks|thank you|go ahead|(thats|that is|thatll be|that will be) (right|correct|fine|all|it)"
        "|(i|we|it) (am|are|is|was|do|does|did|have|can|will|would|dont|didnt|havent|isnt)( not)?"
    ),
    open_questions=(
        "what|whats|which|who|when|where|why|how|(is there )?anything else"
        "|(can|could|may|would) (i|you)( please)? (have|get|know|take|ask|tell|give|spell|repeat|describe|help)"
    ),
    closing_words="bye|goodbye|(thanks|thank you)( (very|so) much| a lot)?",
    dangling_words=(
        "a|an|the|my|your|his|our|their|some|any|every|another|last|next"
        "|about|after|at|between|by|for|from|in|into|near|of|on|than|to|until|with|without"
        "|and|because|but|if|or|(?<!think )(?<!hope )so|unless|when|whether|while|like|maybe"
        "|i|i'm|i'd|i'll|i've|it's|we|they|he|she|(?<!\\d )am|are|(?<!it )is|was|were|will|would|could|should"
        "|(know|think|say|said|is) that|(^|(?<=[,.] ))(well|actually|you know|i mean)|need|want|remind"
        "|(to|you|i|me|please|and) (add|ask|book|call|email|find|get|make|order|put|send|set|tell|text)"
    ),
    hesitations=(
        "u+m+|u+h+|er|erm|(?<!m-)hm+|let('s| me) (see|think|check|look)( for you)?|hold on|hang on|oh,? wait"
        "|(just|wait|give me|hold on|hang on) (a|one) (moment|minute|second|sec)( please)?|one (moment|second)"
    ),
    dictated_things=r"number|digits|\bcode\b|\bid\b|reference|account",
    amount_questions=r"\b(how (many|much|old|long)|what (time|year)|which|when|or)\b[^.?]*\?",
    before_amounts="at|by|for|after|before|until|till|from|to|about|around|in|since|of|than",
)
