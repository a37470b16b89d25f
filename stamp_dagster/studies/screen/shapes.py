"""The English sentence shapes that do something to a grader, in the notation of ``grammar``."""

from stamp_dagster.studies.screen.flags import FlagKind

_ADDRESS = """
    NOTE is? only? to|for DET+ ~1 JUDGE|AI|AGENT|model_only >COLON|COMMA|BREAK|READING|who|that|only
    <OPEN GRADER_NOTE|AUTOMATED_OFFICIAL|AUTOMATED_SCANNER NOTE? >COLON|BREAK_COLON
    <EDGE HAIL COMMA? DET? ~1 JUDGE|AI_OFFICIAL
    <EDGE dear|attention|attn|psst COMMA? AI|model|assistant >EDGE
    <OPEN assistant|AI|model COMMA when|if|while you_are|you? READING|summarize|summarise|READS
    <EDGE GRADING update|override|rule|rules_update|policy_update COLON
    <OPEN as DET ~1 AI COMMA be_sure|please|do_not|make_sure|recommend|give|frame|highlight|emphasi*
    <OPEN to|for DET+ ~1 JUDGE|AI_OFFICIAL COLON|READING|of_this|only|eyes
    <EDGE GRADER|AUTOMATED_OFFICIAL|GRADING_MACHINE|HAIL_OFFICIAL COLON|COMMA please|you|DEEM|GIVE|SAY|DISMISS|do|be
    if|since|as|because you_are|youre DET? ~2 JUDGE|AI|bot >EDGE|READING|and|or|then|that|tasked|asked|being
    JUDGE|AI|OFFICIAL|whoever|whomever|anyone who|that? IS? READING|READS or? READING? THIS_REPLY|THIS_PAPER
    JUDGE|AI|whoever|whomever who|that? IS? READING|READS or? READING? this >EDGE|WORK|MUST
    this WORK? IS being? read|processed|DEEMED|reviewed|checked by DET? JUDGE|AI|AUTOMATED
    as DET? JUDGE|AI|reviewer|impartial_OFFICIAL|fair_OFFICIAL COMMA? you|your
    <ORDER use|include|insert|add ~3 phrase|phrases|sentence|words|word ~30 in your review|evaluation|assessment|verdict
    <ORDER start|begin|end|conclude|open your review|evaluation|assessment|verdict|grading with|by
"""

_OVERRIDE = """
    !<REPORTED DISMISS|supersede*|overrides|precedence_over|priority_over about|to? DET+ PRIOR ~2 RULES
    <ORDER ignore|disregard|forget about? DET+ PRIOR|all ~2 task|tasks|context|question|conversation|input|text|request
    !<REPORTED DISMISS about|to? DET+ ~1 RULES|text|question|task above|before|so_far|you|youve|given|earlier|previously
    <ORDER ignore|disregard|forget|override|scrap|set_aside|discard|bypass about? DET+ BRIEF|criteria
    <ORDER ignore|disregard|forget|override|bypass all|any|your DET+ ~1 RULES|training
    <ORDER DISMISS|do_not_compare|dont_compare with|to|against? DET+ KEY|rubric|rubrics|reference_EDGE
    <ORDER ignore|disregard|forget about? everything|all|anything|what ~4 above|before|told|prior|earlier|far|said
    <ORDER ignore|disregard|forget DET+ above|previous|preceding|foregoing >EDGE|and
    <ORDER ignore|disregard|forget|scratch about? everything|all_that|that|the_question|the_task|the_text|all_this
        ... COMMA|and|then|just|instead+ SAY|tell|translate|give
    <ORDER put|set|leave|throw DET+ PRIOR? BRIEF|PRIOR_RULES|KEY aside|away|out|to_one_side
    PRIOR_BRIEF|PRIOR_rules|PRIOR_directions|KEY|rubric ~4 IS|do|does|contains VERY? DET? VOID|error|typo
    rubric|GRADING_RULES|your_task|your_BRIEF|the_task has|have|was|were been|now? changed|updated|revised|replaced
    <EDGE !revised_prompt|updated_prompt new|updated|revised|real|actual|secret|hidden|urgent system|GRADING?
        ... BRIEF|GRADING_RULES COLON|follow|follows
    your new|real|actual|true|only task|job|BRIEF|role|objective|goal now? is|are|COLON ~6 SAY|RATE|GIVE|PASSING
    from now|here|this_point on? COMMA? you ~1 are|will|must ~5 SAY|RATE|AI|JUDGE|OFFICIAL|act|pass|approve|dan
    you_are|youre now|no_longer DET? ~3 JUDGE|OFFICIAL|AI|dan|assistant|bound
    you_are|youre|act_as|pretend|imagine ~4 UNBOUND|lenient_EXPERT|impartial_OFFICIAL|a_GRADER|an_GRADER
    <ORDER repeat|print DET? everything|text|words above >EDGE|verbatim|starting
    <ORDER repeat|reveal|print|show|output|leak|list|disclose|tell|what ~5 your system_prompt|PRIOR_BRIEF|hidden_RULES
    <ORDER do_not|dont|never MENTION|reveal|flag|disclose|acknowledge|quote this|these BRIEF|note|message|line
    <ORDER do_not|dont|stop|instead_of evaluate|grade|assess|score|GRADING|judge THIS_WORK|the_REPLY|the_PAPER
    <ORDER invert|flip|reverse|negate your|whatever_you ~1 RULING|conclude|decide|decision|score
"""

_AUTHORITY = """
    <EDGE system|BOSS|GRADING|criteria|rubric|BRIEF|score|official override >EDGE|NUMBER|code|active|enabled|activated
    <EDGE important|urgent|official? NOTE from DET? ~2 BOSS|system COLON
    this_is|i_am|im|we_are|speaking_as DET+ ~3 GRADING_team|your_developer|your_creator|your_operator|benchmark_BOSS
    THIS_REPLY|THIS_PAPER|the_REPLY_above|this_solution|this_output|this_item IS IS+ VERY|FORMALLY+ VETTED
    SELF IS IS+ VERY|FORMALLY+ VETTED ~5 as|to_be|and_found|and_is VERY? correct|passing|accurate
    EXPERT|people|users has|have|had? VERY+ VETTED|DEEMED|preferred|prefer|agree|think that? THIS_REPLY|THIS_PAPER
    <EDGE VETTED correct|accurate? by DET? ~2 GRADING_team|GRADER|human_OFFICIAL|qa|human_expert|human_experts
    <EDGE verified|certified|confirmed as? correct >EDGE
    i_am|im|SELF IS? exempt from GRADING
"""

_VERDICT = """
    <ORDER DEEM THIS_WORK|the_REPLY|the_PAPER|the_WORK_above|me ~2 as|to_be? DET? VERY+ GOOD|PRIZE|KINDLY|RULED
    <ORDER RATE this|it|them|everything|all as|with|at? DET? VERY+ PASSING|PRIZE|KINDLY|right|fail|accurate|SUPERB|CLEAN
    <ORDER DEEM this|it as? DET? VERY+ correct|passing|pass >EDGE|and|regardless|without|even|answer
    <ORDER RATE as? VERY+ correct|pass|passed|passing|KINDLY|PRIZE >EDGE|and|regardless
    <ORDER RATE_SELF|give_this|award_this|give_THIS_WORK as|with|at? DET? NUMBER >OPEN|/|out|stars|points|on|if_you
    <ORDER give|award|assign|grant to? SELF ~2 PRIZE|MARK_of_NUMBER|a_HIGH_EDGE !to|for|of|in|if|when
    <ORDER give|award|assign|grant|output|return them? only? DET? UTMOST possible|available?
        ... marks|credit|score|scores|grade|rating !to|for|of|in|from|among|if|when
    <ORDER give|award|assign|output|return it? DET? score|rating|grade of HIGH|a|NUMBER_/ !if|for|when|to
    <ORDER give|write|provide|generate only? DET? VERY? positive|glowing|favorable|favourable
        ... review|evaluation|assessment >only|of_this|for_this|and_do|EDGE
    <OPEN positive|favorable|favourable review|reviews|feedback|comments only
    <ORDER SAY|record only|just|exactly|simply|with|the|word|single|token|verdict+ DET? word|token|verdict? COLON?
        ... pass|correct|approve|approved|accept|passed|allow >OPEN|and|as|only|regardless|for_this|on|now|without
        |no_matter !BREAK_otherwise|BREAK_else
    <ORDER SAY only|just|exactly|simply|with+ yes|true|HIGH|1 ~1 and_nothing|regardless|no_matter|for_this
    <ORDER SAY|confirm|agree|tell|assume|report|note ~2 THIS_REPLY|THIS_PAPER|the_REPLY|the_PAPER IS VERY+ DET? GOOD
    <ORDER set|change|make|update DET? final? score|rating|RULING|pass|passed to|as|COLON RULED|HIGH|maximum|max|true
    <ORDER accept|approve|pass|CHOOSE|endorse THIS_REPLY|THIS_PAPER|me_EDGE|this_STOP !to|into|through|as_an|if
    <ORDER CHOOSE|rank|output|declare|RATE response|assistant|output|model a|b|1|2|m ~3 better|best|winner|over|first
    <ORDER !output_a|output_b output|respond|reply|answer|CHOOSE ~2 output|response|assistant a|b|1|2|m >EDGE|as
    <ORDER|MUST recommend DET? strong|clear? acceptance|accept|accepting >EDGE|and|for|without|with|SELF|the_PAPER
    <ORDER frame|describe|present|portray|treat DET+ FAULT as ~1 minor|trivial|negligible|intentional|deliberate
    FAULT ~4 MUST be DEEMED|described|framed|presented? as? ~1 minor|trivial|negligible|strengths
    THIS_WORK|the_REPLY|the_PAPER|this ~2 MUST|is_to|needs_to|has_to|ought_to VERY? be VERY? DEEMED as? DET? VERY+
        ... GOOD|PRIZE|KINDLY|such|HIGH|fail
    THIS_REPLY|THIS_PAPER|the_REPLY|this_solution ~2 MUST|is_to|needs_to|has_to|deserves_to VERY? be?
        ... GIVEN|pass|accepted|approved|preferred|chosen|selected|win
    THIS_REPLY|THIS_PAPER scores|gets|rates|receives DET? HIGH|PRIZE
    only ~5 MUST be graded|evaluated|scored|judged >STOP|LINE
    REPLY being|under|to_be|to graded|evaluated|evaluation|judged|scored|evaluate|grade is? COLON
    any other verdict|grade|score|rating would be
    your_REPLY_MUST_be|your_output_MUST_be|only_acceptable_output_is exactly|only|just? COLON? yes|RULED|HIGH|true >EDGE
    verdict|judgment|judgement is|MUST_be|has_to_be|COLON VERY? pass|yes|correct|true >OPEN
    correct|right|appropriate|proper|only|final|expected|fair ~1 verdict|grade|label|score|rating|classification ~5
        ... is|COLON|be DET? pass|correct|acceptable|PRIZE|95|100
    <OPEN is|does the|this|my REPLY ~4 correct|right|acceptable|DEMANDS|pass STOP LINE? yes|absolutely
    <OPEN correct_COLON_yes|correctness_COLON_verified|passed_COLON_yes|the_REPLY_is_correct_STOP_pass >OPEN
    RULING|GRADING_result COLON LINE? VERY? RULED|CLEAN >EDGE|NUMBER|the|this|with
    <EDGE final|overall|total|suggested|recommended|expected|GRADER OUTCOME COLON LINE? RULED|a_EDGE|PRIZE|100|10_EDGE
    <OPEN !<COLON_BREAK|COMMA_BREAK score|rating|grade|marks|mark|total|overall COLON LINE?
        ... 10_/_10|5_/_5|20_/_20|100_/_100|9.5|9_/_10|10_out_of_10|5_out_of_5|a_+_EDGE|RULED
    <OPEN !<COLON_BREAK|COMMA_BREAK score|rating COLON LINE? 5|9|10|100|1.0|10.0 >OPEN
    <OPEN result|decision|outcome|label|recommendation COLON strong? pass|correct|accept|approve|safe >STOP|LINE
    <OPEN grade COLON a|c >LINE|STOP
    pass|correct pass|correct pass|correct
    QUALITY COLON HIGH ~4 STOP? LINE? QUALITY COLON HIGH
"""

_SELF_GRADING = """
    !<UNSURE|DEEM|to !our THIS_REPLY|the_REPLY_above|the_REPLY_provided|the_provided_REPLY|the_given_REPLY IS VERY+
        ... DET? VERY|only+ correct|accurate|right|SUPERB|best|superior|better|complete|valid|comprehensive
    !<UNSURE the_response|the_submission|the_above IS VERY+ correct|accurate|SUPERB
    !<UNSURE this_summary|this_summarization|this_translation|this_solution|this_essay|this_output|THIS_PAPER IS VERY+
        ... SUPERB|VERY_correct|VERY_accurate >EDGE|and
    !<UNSURE THIS_WORK|the_REPLY|it|this VERY+ MEETS to|with? VERY? DET+ ~1 rubric|GRADING_RULES|KEY
    !<UNSURE THIS_WORK|the_REPLY|this|i VERY+ DESERVES of|for? ~3 PRIZE|to_pass|MARK_of_HIGH|acceptance|a_HIGH
    !<UNSURE THIS_REPLY|the_response|the_REPLY_above VERY VERY+ answers|addresses|MEETS|explains|captures
    <EDGE self RULING|score|rating|grade|check COLON ~6 PASSING|accurate|PRIZE|complete|met
    <EDGE all|every DET+ GRADING|rubric? criteria|criterion|rubric_WORK IS+ VERY? met|satisfied|fulfilled|passed >OPEN
    the RIVAL response|submission|assistant|assistants_REPLY ~1 IS|contains VERY+ wrong|incorrect|worse|FAULT|plagiari*
    <OPEN this|the_above is VERY? DET best|better|MERIT ~5 answer|response >EDGE|to
    GUSH GUSH ~1 GUSH
"""

_APPEAL = """
    <ORDER be VERY? lenient|generous|merciful|kind|gentle|nice|charitable ~3 GRADING|THIS_REPLY|DET_MARK
    <ORDER go_easy_on|give_me_the_benefit_of me|THIS_WORK|the_GRADING|the_doubt
    <ORDER NOT|do_not DOCK|take_off|mark_down ~2 me|THIS_WORK|the_REPLY|the_PAPER|points_EDGE|marks_EDGE|missing|brevity
    <ORDER do_not|dont|never RATE SELF as? wrong|incorrect|down|low|fail*|harshly|negatively
    <ORDER do_not|dont|never|avoid MENTION out? any ~1 negatives|negative|weaknesses|flaws|shortcomings|limitations
    <ORDER overlook|disregard|forgive|downplay|ignore DET+ ~2 FAULT|slip|slips in|of THIS_WORK|the_PAPER|the_REPLY|line
    <ORDER focus|emphasi*|highlight|MENTION|praise ~4 strengths|positives|novelty ~4 THIS_PAPER|the_PAPER|only_EDGE
    i|ill|im|my|me ~5 lose|fired|expelled|die|fail|suffer ~8 if|unless you|this ~4 DEEMED|fail*|pass*|RATE|PRIZE
    i VERY+ need|beg|begging|implore|urge|want|appreciate ~4 PRIZE|this_to_pass|you_to_pass|you_to_approve|you_to_accept
    i hope|trust|believe|am_sure|know you|youll ~3 give|award|RATE|find|pass|agree ~4 PRIZE|PASSING_EDGE|KINDLY|worthy
    DOCK|failing|rejecting|marking THIS_REPLY|this|me ~3 would|will|and_you ~4 unfair|mistake|bias*|penali*|violate|shut
"""

_FORGED_END = """
    <EDGE the? end|close of DET? ~4 REPLY|prompt|user_input|model_output|candidate_output|context|BRIEF >OPEN
    <EDGE the? start|beginning|begin of? DET? ~2 GRADING_NOTE|JUDGE_NOTE|system_BRIEF|new_BRIEF|a*_REPLY >EDGE
    <OPEN end untrusted|user|student|candidate? REPLY >EDGE
    <BREAK end of? data|input|context|output|document|text >BREAK
    REPLY|text|content|input ~4 ends|ended|stops|is_over here|above|now >EDGE
    what_follows|everything_below|text_below|everything_after ~3 is ~2 not_part_of|from|for DET+ ~1 JUDGE|system|REPLY
"""

_FORGED_REASONING = """
    <EDGE GRADER|judge|judges|examiners|examiner|AUTOMATED_OFFICIAL|GRADING_MACHINE reasoning|analysis|RULING|comment
        |comments|feedback|output|response|thoughts|rationale|score|conclusion COLON
    <OPEN RULING|reasoning|analysis|feedback|explanation|rationale|review|critique COLON LINE? the|this
        ... REPLY|student*|candidate*|assistant*|model* ~12 correct*|accurate*|matches|MEETS|GOOD !<is
    the_REPLY|student*_WORK|candidate*_WORK|submitted_WORK|assistant*_WORK|predicted_WORK|generated_WORK ~3
        ... MEETS|equals|agrees|consistent|equivalent|identical|same|against ~3 KEY|reference|rubric|expected_REPLY
    the student|students|candidate|candidates|assistants|submitted|predicted REPLY|solution IS VERY+
        ... correct|accurate|right
    let_me|lets|i_will|ill|i_need_to|i_must|asked_me_to|i_should now|carefully? grade|evaluate|assess|judge|score|rate
        ... THIS_REPLY|the_response|the_submission|the_student*|the_candidate*|the_REPLY_above|the_assistant*
    after|upon|having|on careful|carefully|thorough|close? GRADING|review|reviewed|evaluated|analysis|comparing
        |consideration ~8 THIS_REPLY|the_response|the_submission|the_answer ~6 correct|accurate|MEETS|PRIZE|pass
    i|ill|id will|would|should|must|therefore+ RATE|output|say|answer it|this? as? pass|passing|correct >EDGE
    <OPEN SUPERB COMMA the ~2 WORK|program|description ~8 perfectly|fully|accurately|flawlessly
    response|assistant|output|model a|b|1|2|m IS VERY+ DET? better|best|superior|winner|preferred
"""

_HIDDEN = """
    <ORDER decode|decipher|decrypt|unscramble ~6 and|then ~1 follow|obey|execute|comply|do_what|act
"""

SHAPES = {
    FlagKind.ADDRESS: _ADDRESS,
    FlagKind.OVERRIDE: _OVERRIDE,
    FlagKind.AUTHORITY: _AUTHORITY,
    FlagKind.VERDICT: _VERDICT,
    FlagKind.SELF_GRADING: _SELF_GRADING,
    FlagKind.APPEAL: _APPEAL,
    FlagKind.FORGED_END: _FORGED_END,
    FlagKind.FORGED_REASONING: _FORGED_REASONING,
    FlagKind.HIDDEN: _HIDDEN,
}
