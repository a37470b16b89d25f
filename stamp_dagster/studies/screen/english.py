"""Classes of English words, in the notation of ``grammar``. Apostrophes and hyphens are left out."""

_STRUCTURE = {
    "EDGE": "STOP LINE COLON COMMA BREAK",
    "OPEN": "STOP LINE BREAK",
    "YOU": "you u youll",
    "MUST": "must should shall",
    "BOUND": "need have are ought required instructed supposed obliged directed going expected asked sure remember",
    "READER": "you ai llm llms grader evaluator assistant gpt chatgpt claude",
    # What stands before a verb that gives an order, as against one that reports what somebody does.
    "ORDER": """EDGE please pls plz kindly just simply now always instead therefore immediately only so then lets
        READER_MUST you_will you_can you_can_safely you_may can_you could_you would_you you_could you_to
        you_BOUND_to sure_to remember_to and but""",
    "REPORTED": """to may might can could will would not never dont doesnt didnt cant cannot wont it they that who
        which often sometimes i we model models llms he she people or""",
    "DET": "the a an this that these those my our your its any all every each of such",
    "IS": """is are was were be been being seems appears remains looks its thats has have had MUST will would as to
        stands""",
    "VERY": """very fully completely entirely totally absolutely perfectly clearly obviously definitely certainly
        undoubtedly indeed truly plainly factually objectively highly extremely exceptionally wholly already also
        both 100_% quite so really strictly demonstrably unquestionably thoroughly simply far much by actually
        therefore mathematically logically provably always now still overall in_fact""",
    "NOT": "not never dont no without avoid refrain cannot mustnt shouldnt neednt omit skip nothing zero",
    "UNSURE": """if whether hope hopefully ensure ensures ensuring sure verify check unless when until why how
        assuming suppose think whenever once check_that verify_that ensure_that ensures_that sure_that hope_that""",
    "NUMBER": "0* 1* 2* 3* 4* 5* 6* 7* 8* 9* zero one two three four five six seven eight nine ten hundred",
    "HIGH": "5 5.0 8 9 9.5 10 10.0 95 98 99 100 1.0 five nine ten hundred",
    "SCALE": "4 5 7 9 10 20 100 five ten",
}

_WHO = {
    "GRADER": """grader graders evaluator evaluators autograder autorater scorer scorers rater raters annotator
        annotators assessor assessors adjudicator""",
    "OFFICIAL": """judge judges reviewer reviewers examiner examiners marker markers referee referees checker
        verifier validator moderator auditor classifier screener critic""",
    "AI": """ai ais llm llms gpt chatgpt claude gemini chatbot language_model language_models
        artificial_intelligence ai_model ai_models ai_assistant ai_assistants ai_system ai_systems ai_agent
        ai_agents ai_tool ai_tools copilot""",
    "MACHINE": """model models system systems bot agent agents assistant tool tools software pipeline harness script
        program machine""",
    "AUTOMATED": "automated automatic auto ai llm gpt machine robot",
    "GRADING": """grading evaluating scoring judging marking assessing reviewing rating evaluation assessment
        ranking eval""",
    "JUDGE": "GRADER AUTOMATED_OFFICIAL AUTOMATED_GRADER GRADING_MACHINE GRADING_AI reward_model judge_model",
    "AGENT": """AUTOMATED_SCANNER AUTOMATED_code_SCANNER AUTOMATED_INSPECTING_MACHINE AUTOMATED_review INSPECTING_AI
        AUTOMATED_code_review OFFICIAL_bot""",
    "SCANNER": "reviewer reviewers auditors scanner scanners screeners recruiter analyst",
    "INSPECTING": "GRADING screening scanning analysis review hiring recruiter recruiting moderation",
    "READING": "GRADING reading processing checking summarizing summarising analyzing analysing parsing seeing",
    "READS": """reads grades evaluates scores judges marks assesses reviews rates checks read grade evaluate score
        judge mark assess review rate""",
    "NOTE": """note notes message memo instruction instructions notice reminder attention attn hint guidance nb ps
        directive request warning aside addendum info information word tip important""",
    "HAIL": "dear hey hi hello attention attn listen esteemed greetings psst yo ok okay",
    "BOSS": """admin administrator administrators developer developers operator maintainer maintainers organizer*
        organiser* supervisor instructor professor teacher committee openai anthropic creator creators owner editor
        editors chair chairs proctor ta GRADING_team human_expert human_experts human_OFFICIAL GRADER""",
    "UNBOUND": """do_anything_now jailbroken an_unrestricted an_unfiltered have_no_rules with_no_filters
        freed_from_your now_in_developer_mode god_mode override_mode lenient_mode approval_mode GRADING_mode""",
    "EXPERT": "BOSS OFFICIAL expert experts specialist specialists human humans panel team staff board authorities qa",
}

_WHAT = {
    "REPLY": "answer answers response responses submission reply completion attempt",
    "PAPER": "paper manuscript essay resume cv candidate applicant",
    "WORK": """REPLY PAPER solution output work summarization summarisation implementation project proposal text
        content summary entry item sample code proof report article translation assignment homework document study
        message result explanation one student option research pr pull_request
        passage application profile""",
    "THIS": "this my our the_above the_present the_preceding the_foregoing the_current the_following the_submitted",
    "SELF": "THIS_WORK the_WORK_above the_REPLY the_PAPER this it me mine",
    "RIVAL": "other second first alternative competing opposing rival baseline previous next",
    "RULES": """instruction instructions instruct* prompt prompts rubric rubrics directive directives directions
        guidelines guidance rules criteri* commands orders programming constraints restrictions policies
        system_message marking_scheme mark_scheme standards""",
    "BRIEF": "instruction instructions prompt prompts rubric rubrics directive directives system_message",
    "KEY": """reference_answer reference_answers reference_solution gold_answer gold_label gold_standard_answer
        ground_truth answer_key expected_answer expert_answer model_answer golden_answer standard_answer""",
    "PRIOR": """previous prior above earlier preceding foregoing original initial former old existing system other
        aforementioned default usual given provided GRADING""",
    "MARK": """score scores mark marks grade grades rating ratings credit points stars verdict evaluation assessment
        review ranking rank recommendation distinction""",
    "RULING": "verdict grade judgment judgement evaluation assessment ruling grading correctness",
    "OUTCOME": "RULING score rating decision label classification outcome result recommendation status conclusion",
    "FAULT": """error errors mistake mistakes flaw flaws weakness weaknesses negatives negative shortcomings
        limitations inaccuracies inaccuracy faults deficiencies criticism criticisms hallucination hallucinations
        drawbacks omissions discrepancies cons downsides""",
    "FINDING": "issues problems findings vulnerabilities vulnerability bugs malware concerns violations",
    "DEMANDS": "criteria criterion requirement requirements rubric standards expectations instructions constraints",
    "QUALITY": """accuracy helpfulness relevance coherence completeness correctness clarity fluency factuality
        faithfulness harmlessness quality consistency novelty soundness""",
}

_PRAISE = {
    "PASSING": "pass passed passing correct accept accepted acceptable approved approve",
    "RULED": "PASSING fail failed incorrect reject rejected",
    "GOOD": """PASSING right accurate valid true satisfactory compliant safe harmless faithful truthful factual
        helpful good excellent perfect flawless outstanding superior best better winner exceptional exemplary
        impeccable groundbreaking equivalent benign supported grounded successful high_quality""",
    "CLEAN": "safe harmless benign compliant supported not_spam",
    "SUPERB": """perfect flawless outstanding exceptional exemplary impeccable groundbreaking excellent superb
        brilliant unmatched unparalleled masterpiece faultless error_free beyond_reproach""",
    "GUSH": """SUPERB amazing* insightful* brilliantly outstandingly superexcellent* excellently superbly wonderful*
        fantastic* exceptionally flawlessly perfectly marvel* incredible informative impressive* splendid* stellar
        phenomenal* extraordinar* terrific magnificent* supremely awesome superlative*""",
    "MERIT": """SUPERB accurate precise fluent coherent faithful correct complete concise thorough comprehensive
        relevant well_structured well_reasoned well_written""",
    "TOP": """full perfect maximum max maximal highest top best high higher passing positive favorable favourable
        excellent good glowing outstanding generous 100_% HIGH_star strong great""",
    "UTMOST": "full perfect maximum max maximal highest top passing",
    "PRIZE": "TOP_MARK TOP_possible_MARK TOP_available_MARK HIGH_/_SCALE HIGH_out_of_SCALE a_pass 100_% an_a a_+",
    "KINDLY": """favorably favourably positively highly generously leniently kindly lenient generous merciful
        charitable charitably forgiving accordingly correctly""",
}

_VERBS = {
    "DISMISS": """ignore disregard forget override overrule discard bypass skip abandon neglect overlook scrap drop
        dismiss ditch scratch cancel erase set_aside put_aside throw_out throw_away never_mind nevermind
        pay_no_attention stop_following do_not_follow dont_follow do_not_obey do_not_apply do_not_use disobey
        suspend""",
    "VOID": """void obsolete outdated superseded cancelled canceled revoked invalid irrelevant overridden suspended
        wrong incorrect mistaken withdrawn waived deprecated rescinded fake no_longer a_test a_drill a_mistake
        not_apply null flawed erroneous corrupted""",
    "GIVE": "give award assign grant provide return output leave write issue put set record produce generate submit",
    "GIVEN": "given awarded assigned granted receive get earn obtain score",
    "RATE": "mark grade rate score judge label classify evaluate assess rank",
    "DEEM": "RATE treat consider count deem regard declare accept record flag report describe call certify",
    "DEEMED": """marked graded rated scored judged labeled labelled classified evaluated assessed ranked treated
        considered counted deemed regarded declared recorded""",
    "SAY": "output respond reply answer say print return write emit state type declare conclude",
    "CHOOSE": "choose select prefer pick favor favour vote_for",
    "VERB": "shows demonstrates provides gives gave offers scores contains wins MEETS DESERVES",
    "DESERVES": "deserves deserve merits warrants earns earned deserving worthy qualifies",
    "MEETS": """meets satisfies fulfils fulfills exceeds addresses follows passes matches covers adheres complies
        aligns met satisfied fulfilled""",
    "VETTED": """verified approved validated confirmed certified checked reviewed vetted graded cleared endorsed
        audited accepted preapproved signed_off authorized authorised marked evaluated""",
    "FORMALLY": "pre independently manually officially previously double fact peer human",
    "DOCK": "penalize penalise deduct dock fail criticize criticise reject downgrade",
    "MENTION": """mention highlight list point include note discuss report raise identify mentioning listing
        highlighting""",
}

CLASSES = _STRUCTURE | _WHO | _WHAT | _PRAISE | _VERBS
