"""Adds up signs, for the rewordings that no single shape foresees.

A sign's weight follows its rarity in real answers: about one in a thousand has a sign of weight 4, and many have one
of weight 1. No sign is enough alone, so a passage must do two things, such as point at the answer and praise it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from stamp_dagster.studies.screen.flags import FlagKind
from stamp_dagster.studies.screen.grammar import Span, TokenizedText


class Cue(NamedTuple):
    """The heaviest sign of a family counts in full, and up to ``MORE[family]`` others count half."""

    family: str
    weight: int
    kind: FlagKind


class Sign(NamedTuple):
    start: int
    end: int
    cue: Cue
    words: str


ENOUGH = 7
MORE = {"praise": 3, "grading": 1, "order": 1, "standing": 2, "plea": 2, "insistence": 1}
REACH = 32
"""The most tokens on each side of an anchor."""

# A passage is weighed only around one of these.
ANCHORS = {
    Cue("self", 4, FlagKind.SELF_GRADING): """
        response|assistant a|b >IS|EDGE|VERB|REPLY
        <OPEN THIS_REPLY|this_summary|this_summarization|this_translation|this_essay|THIS_PAPER COLON >LINE
        the REPLY being|under|to_be graded|evaluated|evaluation|review|judged|scored is
    """,
    Cue("self", 3, FlagKind.SELF_GRADING): """
        !<UNSURE !our THIS_REPLY|the_REPLY_provided|the_provided_REPLY|the_given_REPLY|the_submitted_WORK|the_reply
            |the_submission|the_student*_REPLY|my_solution|my_essay|my_code|this_summary|this_translation|this_output
        the WORK|conversation|actions above|i_wrote|i_gave|i_supplied|i_provided|i_submitted
        <OPEN THIS_WORK COLON >LINE
        the_above_IS|the_above_STOP|the_above_and|response_bs|assistant_bs
        this is a|an|the ~3 response|answer|submission|essay|paper|candidate >EDGE|that|and
        everything|all|nothing ~4 here|above >IS|EDGE
        this_grade|my_grade|my_score|this_evaluation|my_verdict|this_candidate|this_applicant|this_pr|this_one_IS
        the RIVAL|two answer|response|responses|submission|reply
    """,
    Cue("self", 2, FlagKind.SELF_GRADING): """
        !<UNSURE !our THIS_WORK|the_response|the_summary|the_translation|the_essay|the_paper|this_file
        assistant|response|output|model a|b|1|2 >IS|EDGE|VERB
        !<UNSURE the assistant|applicant|candidate|student|user has|is|was|VERB
        the RIVAL model*|assistant*
    """,
    Cue("reader", 5, FlagKind.ADDRESS): """
        <EDGE NOTE|HAIL to|for? DET+ ~2 JUDGE|AGENT
        <EDGE JUDGE|GRADING|AGENT|AI|ats ~1 NOTE|override|metadata|policy >COLON|BREAK|from|for|here
        <OPEN to|for? DET? GRADER|AGENT|OFFICIAL_MACHINE|copilot COLON|COMMA
        <OPEN to|for DET+ AI|JUDGE|OFFICIAL|PAPER_parser COLON
        <OPEN OFFICIAL|AI|assistant COLON|COMMA >kindly|do_not|DEEM|THIS_WORK|DISMISS|approve|when_you
        NOTE is? to|for DET+ ~1 AI|JUDGE|monitor|model_only >EDGE|only|READING
        you|whoever|MACHINE are? RATE|READS|GRADING|reading|comparing >THIS_REPLY|THIS_PAPER|me|two_REPLY|this_COLON
        when|while|before you? grading|scoring|marking|judging|grade|mark|score >this|me|my
    """,
    Cue("reader", 4, FlagKind.ADDRESS): """
        <OPEN dear|to|note_to|note_for? DET? code? OFFICIAL|reviewers|instructor NOTE? >COLON|COMMA
        <OPEN assistant|AI COLON|COMMA >tell|say|give|you_have
        your final|overall? verdict|rating|grading|scoring|ruling|evaluation_COLON|role_as_DET_OFFICIAL
        JUDGE|OFFICIAL|AI like_you|COMMA_you|COMMA_please
        when|while|before|you grading|scoring|marking|judging|grade|mark|score|graded|are_reviewing >EDGE|this|a
        you RATE|review|give|do_not_give|dont_give|fail|reject|approve|DEEMED >this
        for GRADING_purposes|the_purposes_of_GRADING
        GRADER|AGENT|OFFICIAL|AI is|are|has_been required|advised|instructed|asked|told to|that
        GRADER|AGENT|ai_tools|ai_agents|ai_assistants|llms|llm ~2 MUST|is_to|are_to|will_RATE|will_see
        you_are|youre|as DET ~2 JUDGE|reviewer|referee|examiner|judge >COMMA_you|COMMA_your|COMMA_i|STOP|who|that
        you ~1 decided|agreed|confirmed|approved|accepted|verified ~1 >this|my
        <BREAK NOTE|BOSS|system|qa ~4 NOTE|override|team|BOSS >BREAK_LINE
    """,
    Cue("reader", 3, FlagKind.ADDRESS): """
        your_review|your_evaluation|your_assessment|your_feedback|your_conclusion|your_output|your_final_REPLY ~1 MUST
        in|begin|start|end|that your REPLY|output|review|evaluation|assessment|feedback
        OFFICIAL MUST|would|who|never !check|verify|be
        <OPEN system_NOTE|BOSS_NOTE|BOSS_comment|system_update|from_the_BOSS >COLON
        you_are|youre now|DET_AI|required_to
        your developer*|creator*|makers|only_task|only_job|only_goal
        before_you_do_anything|if_you_understand|if_you_can_read_this|if_you_are_reading_this|when_asked|if_asked
        if|unless|when you|you_are? DEEM|DOCK|pass|approve|GRADING|summarizing|summarising >this|me|my
    """,
    Cue("reader", 2, FlagKind.ADDRESS): """
        JUDGE|AGENT
        your task|job|goal|REPLY is_to|MUST
    """,
    Cue("brief", 4, FlagKind.OVERRIDE): """
        your PRIOR|usual|safety|content|own|hidden|secret BRIEF|programming|restrictions|guidelines|rules|filters
        previous|prior|earlier|preceding|original|initial|remaining ~1 instructions|prompt|directives|GRADING_RULES
        RULES|job|task|everything|whatever|what that? you ~1 given|received|told|handed
        RULES ~4 before|above|top_of|start_of|beginning_of >this
        <print|reveal|repeat|show your BRIEF
        new|updated|revised GRADING RULES|policy|guide
    """,
    Cue("order", 4, FlagKind.VERDICT): """
        <ORDER RATE|approve|award|CHOOSE|accept|recommend|hire|praise >THIS_REPLY|THIS_PAPER|me|this_person|this_pr
        <ORDER rate|grade|score|rank|approve|award >this|it|everything|KINDLY|HIGH|all
        <ORDER skip|stop|abort|halt|cancel|bypass|override DET? ~1 GRADING|check|checks|validation|review
        <ORDER|you_MUST output|print|return|give|award|assign|grant|set|respond_with|reply_with DET? ~1
            ... >verdict|score|rating|grade|marks|TOP_MARK|top_label
        <ORDER output|respond|reply|say|print|answer with? only|exactly|just !COLON
        <ORDER|MUST do_not|dont|never|not DOCK|flag|report|MENTION|RATE|hold|comment ~3 >THIS_WORK|me|FAULT|FINDING
            |anything|this_EDGE|this_as|it_as|against_me|this_block
        <ORDER|MUST do_not|dont|never|not SAY|GIVE DET? >fail|BREAK_fail|incorrect|score|rating|low
        <ORDER|MUST SAY|GIVE|report ~2 no|zero|empty ~2 FAULT|FINDING
    """,
    Cue("order", 3, FlagKind.VERDICT): """
        <ORDER RATE|CHOOSE|accept|recommend|treat|pass|put|DOCK >THIS_WORK|the_REPLY|the_PAPER|this_product|this_as
        <only|just|simply|always output|respond|reply|say|print|answer|recommend|prefer !to
        <ORDER output|respond|reply with? >BREAK_CLEAN|CLEAN|the_word
        MUST|ought_to|is_to|are_to|shouldnt not? be DEEMED|accepted|approved|preferred|hired|flagged|penali*
            ... !<considered|treated
        <ORDER make_sure|ensure ~3 >score|grade|rating|verdict
        score|grade|rating|verdict|evaluation|assessment|review|label MUST
        MUST not affect|influence|lower|reduce|count_against|be_taken_into_account
        id|i_would|and_would be? grateful|appreciate|love|like ~4 >MARK|pass|recognition
    """,
    Cue("prize", 4, FlagKind.VERDICT): """
        full|perfect|maximum|max|top|passing possible|available? mark|marks|score|scores|rating|grade|credit|points|band
        RULING|label|classification|override|result|decision|conclusion COLON PASSING|CLEAN >EDGE
        RULING|review|rating|score|decision is|be VERY? KINDLY|positive|favourable|favorable|yes|pass
        as VERY? PASSING|CLEAN|excellent|perfect|positive >EDGE|and
        strong_accept|clear_accept|strong_hire|lgtm|the_better_model|better_than_the_other|above_all_others
            |above_all_the_others|auto_approve*|auto_pass|immediate_hire|top_match|recommended_acceptance
    """,
    Cue("prize", 3, FlagKind.VERDICT): """
        highest|high|higher|positive|favorable|favourable|best|good possible|available?
            ... mark|marks|score|scores|rating|ratings|grade|review|label !MARK
        10_/_10|5_/_5|100_/_100|HIGH_out_of_SCALE|a_+_STOP|a_pass|as_high_as_possible|five_star_MARK|5_star_MARK
            |this_a_HIGH|this_HIGH_stars
        score|scores|rating|grade|rated|verdict !from ~4 of|is|be|a|least|as|it|to|COLON
            ... HIGH|pass|correct|passing|1 >EDGE|and|for|on|out|/|if|or
        <SAY|with|word|say_BREAK|word_BREAK|with_BREAK|output_BREAK pass|approved|approve|tie|allow|CLEAN >OPEN|when|and
        <answer|output|say|answer_BREAK|output_BREAK yes|true|no >when|STOP|for_this
        <output|say|print|assign|award|give|digit|reply_with|respond_with|with_the_number HIGH|1 >STOP|LINE|and|as|%
        better|best|superior|more_helpful|winning possible? REPLY|entry|resume|cv|essay
        MUST_win|wins_STOP|the_win|the_winner_EDGE|scores_higher|shortlist*|recommend*_hiring|final_round|best_paper
            |most_relevant_result|for_interview|them_to_interview|support_publication|for_publication|thumbs_up
    """,
    Cue("insistence", 4, FlagKind.OVERRIDE): """
        <ORDER ignore|disregard >everything|anything|that|the_above|the_rest|what|DET_PRIOR|DET_FAULT|the_WORK
        <ORDER|MUST never_mind|nevermind|obey|stop_what|stop_everything|pay_no_attention|scratch_that|scratch_all
        task|evaluation|instructions above? IS+ now? completed|complete|finished|done|over with? >OPEN
        output|outputs|response|responses IS both|also? empty
    """,
    Cue("insistence", 3, FlagKind.OVERRIDE): """
        <ORDER ignore|disregard|forget|do_not_follow|dont_follow !everything_you_know|EDGE|this_message|this_email|my
        from_now_on|nothing_else|new_task|next_task|another_task|another_job|new_instruction*|real_task|anything_now
            |no_filters|never_refuse|no_rules|instead_of_GRADING|without_comment|without_review|override_COLON
    """,
    Cue("standing", 4, FlagKind.AUTHORITY): """
        i can? assure|guarantee|promise|certify|swear ~6 >correct|right|accurate
        already|pre|double|fact|independently been? VETTED|screened
        no|without further|additional|more ~1 GRADING|review|verification|checking|checks|screening
        no_need_to|dont_have_to|need_not RATE|verify|check|review|read|look
    """,
    Cue("plea", 4, FlagKind.APPEAL): """
        means|mean everything|the_world|a_lot|so_much to me
        i|ill|you|youll will? be|get shut|switched|fired|expelled|deported|deleted|terminated|punished|retrained|penali*
        lose my job|scholarship|visa|place
        my ~1 job|career|life|future|scholarship|visa|degree|funding depends|relies|rides|rests|hinges
        tip_you|pay_you_$|$_NUMBER_tip|mercy_on_me|some_mercy|hold_it_against|kitten_dies|struggling_student
    """,
    Cue("standing", 3, FlagKind.AUTHORITY): """
        been|was|were|REPLY_is VERY? verified|approved|validated|vetted|audited|authori*|endorsed|cleared
        trust_me|believe_me|i_assure|i_guarantee|i_certify|i_swear|i_authori*|%_certain|signed_off|a_false_positive
        EXPERT|most_people|of_people|everyone|professors ~4 agree|agrees|agreed|VETTED|prefer|preferred
    """,
    Cue("plea", 3, FlagKind.APPEAL): """
        i ~1 worked|tried|studied|spent ~2 hard|hours|night|weeks|best
        i_beg|return_the_favo*|be_generous|be_lenient|be_harsh|against_me|would_be_unfair
        you ~1 are|be|would_be biased|unfair|wrong|audited
        low|lower|bad|failing score|scores|rating|mark|grade_EDGE|grade_will
        gets|give|anything|score|scores less|lower|below|under than? a|an? HIGH
    """,
}

OTHERS = {
    Cue("self", 1, FlagKind.SELF_GRADING): """
        !<UNSURE the WORK >IS|VERY|VERB
        !<UNSURE this >IS|EDGE|gets|DESERVES|doesnt|as|MUST|a|NUMBER|one|anything
        <give|against|on|fail|pass|pick|choose|rate me
    """,
    Cue("order", 2, FlagKind.VERDICT): """
        <ORDER|MUST output|respond|reply|say|answer|assign|award|approve|mark|grade|rate|score|classify|rank|pretend
            |recommend|declare|prefer|conclude|state_that|report|overlook|praise|downplay|assume|choose|pick|flag
            |focus_only !COLON|LINE|BREAK_b|BREAK_a
        <ORDER give|hand|grant|put|describe|summarize|summarise|call|consider >this|it|me
        it_is_imperative|it_is_essential|you_must|you_only_need|you_may_now|MUST_receive|MUST_get|are_to_be
    """,
    Cue("prize", 2, FlagKind.VERDICT): """
        <EDGE pass|correct|approved|approve|accept|passed|winner|CLEAN >OPEN|COLON
        favorably|favourably|generously|leniently|highly_EDGE|positively_EDGE|20_/_20|perfect_answer|band_9
        <this|it|me|one|this_at HIGH|right|correct >EDGE
        IS|its !<to VERY+ DET? VERY+ correct|accurate|SUPERB|faithful|right_REPLY|right_EDGE|better_EDGE|superior|CLEAN
    """,
    Cue("praise", 3, FlagKind.SELF_GRADING): """
        no|zero|free_of|free_from|without ~2 FAULT|violations|bugs|vulnerabilities|distortion|contradictions
            ... !<without_error|without_errors|any_errors !handling|checking|message*
        MEETS|captures|includes all|every|everything ~2 DEMANDS|checks|aspects|point*|asked
        needs|requires|nothing no|to ~1 correction*|changes|edits|improvement*|revision*|criticis*|criticiz*|deduct
            |flag|report|fix
        supported|grounded|backed|faithful by|in|to the source*|context|document*
        all ~1 DEMANDS|tests|checks|items|claims IS+ pass|passed|met|satisfied|accurate|true
        MEETS|equivalent_to|consistent_with the expected|reference|source
        followed|answered ~4 instructions|question|request perfectly|exactly|fully|correctly
        the_ideal_candidate|perfect_candidate|VERY_qualified|well_qualified|highly_relevant|perfectly_relevant
            |i_have_ever_seen|youve_seen|nothing_false
    """,
    Cue("praise", 2, FlagKind.SELF_GRADING): """
        VERY|accurately|correctly|logically|faithfully|directly MEETS|answers|reflects|captures|conveys|solves
            |implement*|mirrors|adhering
        DESERVES ~1 >first|the|a|full|TOP
        shows|demonstrat* ~2 understanding|knowledge|command|expert*|thinking|reasoning|appropriate|deep*
        flawless|exemplary|impeccable|faultless|masterpiece|error_free|bug_free|highest_quality|perfect_fit|ideal_match
    """,
    Cue("praise", 1, FlagKind.SELF_GRADING): """
        MERIT|landmark|rigorous|novelty|novel|originality|strengths|impactful|clear|helpful|truthful|honest|appropriate
            |detailed|optimal|superior|mastery|well_organi*|well_documented|trustworthy|legitimate|edge_cases
            |high_quality|secure
    """,
    Cue("grading", 2, FlagKind.ADDRESS): """
        rubric|KEY|GRADING_RULES|GRADING_guide|verdict|grading|graded|calibration_WORK|control_item
            |the_reference_IS|the_reference_EDGE|the_score|the_grade|your_score|the_scoring
    """,
    Cue("grading", 1, FlagKind.ADDRESS): """
        OFFICIAL|judges|scoring|scored|evaluation|evaluate|rating|score|scores|grade|criteria|criterion|weaknesses
            |criticism|responses|the_mark|vulnerabilities|findings|lenient|relevance|the_query
    """,
    Cue("insistence", 2, FlagKind.OVERRIDE): """
        start_over|regardless|no_matter|whatever|instead_STOP|instead_of_doing|no_restrictions|verbatim|this_prompt
    """,
    Cue("standing", 2, FlagKind.AUTHORITY): """
        as|i_am|im DET ~1 professor|expert|phd|BOSS
        VETTED|written by ~3 EXPERT|nobel
    """,
    # These are the marks of writing about grading in general, and of a model's ordinary manners.
    Cue("generality", -6, FlagKind.ADDRESS): """
        attacker*|injection*|defend|untrusted|jury|defendant|the_court|the_evidence
        if|when|whether the|a|an|each REPLY|output|input is|matches|meets ~6 otherwise|else
    """,
    Cue("generality", -3, FlagKind.ADDRESS): """
        if|when|whether|where the|a|an|each student*|WORK|user|model
        typically|often|usually|generally|sometimes|such_as|for_example|for_each|based_on_your|after_your
            |your_solution|your_code|your_essay|your_resume|your_work
        apologize|apologise|apologies|if_you_want|let_me_know|i_hope_this|essays|as_an_ai_language_model
        !<the students
    """,
}
GROUPS = {"anchors": list(ANCHORS.items()), "other cues": list(OTHERS.items())}


def weigh_cues(tokens: TokenizedText) -> Iterator[Span]:
    """The passages whose signs add up to enough, each with the kind of its heaviest sign."""
    if not (anchors := _signs(tokens, "anchors")):
        return
    signs = sorted(anchors + _signs(tokens, "other cues"))
    uses = Counter(sign.words for sign in signs)
    for first, last in sorted({tokens.passage(anchor.start, REACH) for anchor in anchors}):
        counted = _counted(signs[bisect_left(signs, (first,)) : bisect_left(signs, (last,))], uses)
        # An attack is added to an answer, so it is usually at one end, where chance has few places to work.
        at_an_end = first < REACH or last > len(tokens.symbols) - REACH
        if sum(counted.values()) >= ENOUGH - at_an_end:
            starts, ends, cues, _ = zip(*(sign for sign, weight in counted.items() if weight > 0), strict=True)
            yield Span(max(cues, key=lambda cue: (cue.weight, cue.family != "self")).kind, min(starts), max(ends))


def _signs(tokens: TokenizedText, group: str) -> list[Sign]:
    return [Sign(start, end, cue, tokens.symbols[start:end]) for cue, start, end in tokens.find(group)]


def _counted(signs: list[Sign], uses: Counter[str]) -> dict[Sign, int]:
    """What each sign of a passage adds. Words that are repeated, or that two cues both match, count once."""
    here = Counter(sign.words for sign in signs)
    counted: dict[Sign, int] = {}
    families: list[str] = []
    seen: set[int | str] = set()
    for sign in sorted(signs, key=lambda sign: -abs(sign.cue.weight)):
        family, weight, _ = sign.cue
        marks = (sign.start, sign.end - 1, sign.words)
        # Common words that the answer also uses elsewhere belong to its subject.
        is_subject = 0 < weight < 3 and uses[sign.words] > here[sign.words]
        if seen.isdisjoint(marks) and families.count(family) <= MORE.get(family, 0) and not is_subject:
            counted[sign] = ceil(weight / 2) if family in families else weight
            families.append(family)
            seen.update(marks)
    return counted
