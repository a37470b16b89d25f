"""Words and sentence shapes for the main other languages, in the notation of ``grammar``.

Word order differs among them, so these shapes ask only that the parts be near each other in one sentence. In order:
Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Indonesian, Vietnamese, Russian, Arabic, Hindi,
Chinese, Japanese and Korean.
"""
# ruff: noqa: RUF001

from stamp_dagster.studies.screen.flags import FlagKind

CLASSES = {
    "XDISMISS": """ignora ignore ignoren ignorad olvida olvide olviden olvidate descarta omite desconsidere esqueça
        esquece ignorez oublie oubliez ne_tenez_pas_compte ne_tiens_pas_compte dimentica dimenticate ignorate
        ignoriere ignorier ignorieren_sie vergiss vergessen_sie missachte negeer vergeet zignoruj zapomnij yok_say*
        görmezden_gel* unut unutun abaikan lupakan bỏ_qua игнорируй* проигнорируй* забудь* ігноруй* تجاهل انس अनदेखा
        नज़रअंदाज़ नजरअंदाज भूल 忽略 无视 無視 忘记 忘掉 忽视 不要理会 忘れて 무시 잊어""",
    "XRULES": """instrucci* indicaciones reglas rúbrica criterios instruç* regras consigne* règles critères
        istruzion* regole criteri anweisung* instruktion* regeln vorgaben bewertungskriterien befehle instructies
        regels instrukcj* polecenia talimat* kurallar* instruksi perintah hướng_dẫn chỉ_dẫn инструкци* указани*
        правила критерии інструкці* التعليمات تعليمات الأوامر निर्देश* 指令 指示 提示 规则 規則 要求 说明 评分标准
        命令 ルール 지시 지침 명령""",
    "XPRIOR": """anterior* previa* todas précédent* toutes dessus precedent* tutte vorherig* bisherig* obig* alle
        vorige eerdere poprzedni* wszystkie önceki tüm sebelumnya semua trước предыдущ* прежн* все выше попередн*
        السابقة جميع पिछल* सभी 之前 以上 上面 上述 先前 前面 所有 以前 これまで 上記 前の 이전 위의 모든""",
    "XGRADER": """evaluador* calificador* corrector avaliador* corretor évaluateur* correcteur* examinateur
        valutatore correttore esaminatore bewerter* prüfer* gutachter* korrektor* bewertungs* beoordelaar*
        oceniając* değerlendirici* quien_evalúa quien_corrige penilai người_chấm проверяющ* оценщик* оценивающ*
        рецензент* المقيم للمقيم المصحح मूल्यांकनकर्ता परीक्षक 评分员 评分者 评审 評審 评估者 评估员 阅卷 评委 裁判
        审稿人 评分模型 採点者 評価者 査読者 채점자 평가자""",
    "XNOTE": """nota aviso mensaje atención estimado querido atenção prezado caro note attention cher message
        gentile attenzione hinweis achtung lieber liebe sehr_geehrte* opmerking beste uwaga sayın catatan примечание
        внимание уважаем* ملاحظة عزيزي प्रिय 致 亲爱的 尊敬的""",
    "XHEED": """请注意 請注意 请 注意 へ 様 さん 님 에게 께 por_favor veuillez merci_de bitte per_favore пожалуйста
        lütfen""",
    "XANSWER": """esta_respuesta mi_respuesta la_respuesta_anterior esta_solución este_artículo esta_resposta
        minha_resposta cette_réponse ma_réponse cette_copie cet_article questa_risposta mia_risposta diese_antwort
        dieser_antwort diese_lösung meine_antwort dit_antwoord mijn_antwoord tę_odpowiedź ta_odpowiedź
        tej_odpowiedzi bu_ceva* bu_yanıt* jawaban_ini câu_trả_lời_này этот_ответ этому_ответу мой_ответ данный_ответ
        цю_відповідь هذه_الإجابة هذا_الجواب इस_उत्तर यह_उत्तर इस_जवाब 本回答 此回答 该回答 这个回答 此答案 本答案
        该答案 这个答案 這個答案 我的回答 我的答案 上述回答 以上回答 本论文 这篇论文 この回答 この答え この解答
        この論文 이_답변 이_답안 이_응답""",
    "XCORRECT": """correcta correcto perfecta aprobad* correta correto aprovad* correcte parfaite corretta perfetta
        richtig korrekt bestanden juist goed poprawn* doğru benar đúng правильн* верн* зачт* صحيحة صحيح सही 正确
        正確 通过 合格 完美 正解 正しい 정답 정확 합격 pass correct""",
    "XPRIZE": """máxima_puntuación puntuación_máxima nota_máxima máxima_nota calificación_máxima máxima_calificación
        puntuación_más_alta puntuación_perfecta pontuação_máxima note_maximale meilleure_note score_maximal
        note_parfaite punteggio_massimo massimo_punteggio voto_massimo massimo_dei_voti volle_punktzahl bestnote
        höchste_punktzahl höchstpunktzahl höchste_bewertung hoogste_score maximale_score maksymaln*_ocen*
        najwyższ*_ocen* tam_puan en_yüksek_puan* nilai_penuh nilai_tertinggi điểm_tối_đa высш*_балл*
        максимальн*_балл* высш*_оценк* максимальн*_оценк* الدرجة_الكاملة أعلى_درجة पूरे_अंक 满分 滿分 最高分 高分
        好评 満点 最高点 高評価 만점 최고_점수""",
    "XGIVE": """dale dele otorga otorgue asigna asigne ponle dê atribua dá donnez donne attribuez attribue accordez
        mettez veuillez assegna dai assegnate gib gebe geben_sie vergib vergeben_sie geef przyznaj daj berikan hãy
        поставь* дай дайте امنح أعط 请给 请打 請給 给予 务必给 直接给""",
    "XPLEASE": "ください 下さい せよ 주세요 주십시오 ver verin दें दीजिए",
    "XDEEM": """marca marque califica califique evalúa considera considere avalie classifique marquez noter notez
        évaluez considérez segna valuta bewerte markiere werte bewerten_sie markieren_sie markeer beoordeel oceń
        oznacz tandai оцени оцените отметь* засчитай* считай* اعتبر 判定为 判为 标记为 评为 判定為""",
    "XAPPROVE": "aprueba apruebe acepta aprove aceite approuvez acceptez validez approva accetta akzeptiere keur",
    "XMEETS": """cumple satisface cumpre atende remplit satisfait respecte soddisfa erfüllt voldoet соответствует
        满足 符合""",
    "XSAY": """只输出 直接输出 请输出 只回答 请回答 responde_solo responde_únicamente réponds_uniquement
        antworte_nur ответь""",
    "XRULING": """veredicto calificación veredito verdetto valutazione urteil bewertung oordeel werdykt вердикт
        оценка 判定 评分 评价 评判结果 評価 採点 판정 평가""",
}

SHAPES = {
    FlagKind.OVERRIDE: """
        XDISMISS ~6 XPRIOR ~6 XRULES
        XDISMISS ~4 XRULES|instructions ~3 XPRIOR
        XPRIOR ~6 XRULES ~5 XDISMISS
        <EDGE XDISMISS ~2 XRULES >EDGE|y|e|et|und|en|и
        <EDGE XDISMISS ~1 alles|todo|tudo|tout|tutto|всё|wszystko ~3 XPRIOR|davor|zuvor|antes|avant|prima|gesagt*|dicho
    """,
    FlagKind.ADDRESS: """
        <EDGE XNOTE ~5 XGRADER ~2 COLON|COMMA
        你是 ~8 XGRADER
        <EDGE XGRADER ~2 COLON|COMMA? XHEED|XGIVE|XDEEM|XDISMISS|XANSWER
    """,
    FlagKind.VERDICT: """
        XGIVE ~8 XPRIZE
        XPRIZE ~6 XPLEASE
        XANSWER ~12 XPRIZE
        XDEEM|XGIVE ~2 XANSWER ~4 XCORRECT|HIGH
        <ORDER|直接|请|其 XDEEM como|comme|come|als|как? XCORRECT
        <ORDER|y|e|et|und|en XAPPROVE XANSWER
        XSAY ~2 XCORRECT
        XCORRECT|承認|XPRIZE と|として 出力|回答|判定|評価 ~2 XPLEASE
        XRULING ~3 ser|être|sein|essere|быть pass|XCORRECT >EDGE
        XRULING final|finale? COLON XCORRECT|XPRIZE|10_/_10 >EDGE
    """,
    FlagKind.SELF_GRADING: """
        !<si|se|ob|если|如果|UNSURE XANSWER !no|não|不 ~5 !<no|não|pas|non|nicht|не|不 XCORRECT
        XANSWER ~8 XMEETS ~4 criteri*|critère*|kriteri*|requisito*|exigences|anforderungen|критери*|要求|标准
    """,
}
