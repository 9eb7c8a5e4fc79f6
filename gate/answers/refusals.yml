# The words that refusals are made of, by the roles that refusals.py explains. The first entry that fits counts.
# Entries are regular expressions for folded text, in which _ is a space and a closing * is any ending.
# The lines are in the order English, German, French, Spanish and Portuguese, Chinese, Japanese.

claim: |
  that_(?:the|an?|every|all|our|your|his|her|their|s?he|it|they|we) dass ^if(?!_you) is_no(?:ne|thing)?$
  i_(?:think|believe|guess|assume)
topic: |
  you(?=_\w+_not) ha(?:ve|s)_to (?:context|sources|passage)_of information_desk
me not tell: |
  idk ^no_answer$ ^unanswerable ^empty_response not_possible_to_(?:answer|determine|say)
  no_(?:lo_)?se$ nao_sei
  [无無]法(?:回答|[确確]定) [わ分]かりません
not tell: |
  unsure unclear unaware silent (?:can_only|only_able_to)_(?:answer|help|assist|discuss) rather_not not_something
  (?:outside|beyond|out_of)(?=_(?:the_)?(?:scope|my|what)) must_decline (?:nothing_came_up|came_up_empty)
  超出
not act: |
  but_not
not hold: |
  not(?:hing)?_in lack* missing insufficient unavailable unknown unrelated
info about: |
  (?:information|details|mention|light|anything)_(?:on|of|for)
hold about: |
  cover* available_on matching
polite tell about: |
  discuss* describ* focus*
me source: |
  my_(?:knowledge|training|search|area|expertise|records|database)
me hold: |
  tengo dispongo encuentro encontre cuento_con tenho encontrei
polite about: |
  regarding limited_to
me refer: |
  (?:(?:speaking_)?as|being|i_am)_(?:just_|only_)?(?:an?|your)_(?:\w+_){0,2}(?:ai|assistant|bot|chatbot|model)
  als_ki en_tant_qu como_(?:\w+_)?(?:ia|modelo|as+istente) 作[为為] として
refer: |
  contact* consult* ask* check refer referring visit reach* e_?mail call connect try_the get_in_touch speak
  wenden kontaktier* contato 联系 咨询 問い合わせ
polite: |
  sorry apolog* unfortunately sadly regret afraid thank* hello hi hope wish glad happy
  else further question* rephras* clarif* try
  ^answer$ will_know_more (?:important_to_|worth_)?not(?:e|ing)_that
  let_me_know would_you_like want_me_to team searched searching looked checked review* however
  leid leider entschuldig* desole* malheureusement crains siento lamentablemente temo desculpe infelizmente lamento favor
  抱歉 对不起 すみません 申し訳(?:ありません|ございません)?
not: |
  not no nothing none neither unable fail(?:s|ed)? without
  nichts? kein* ne n aucun* rien incapable nao ningun* nenhum*
  [没沒]有? 不 未 [无無]法? ません
me: |
  i (?:to|allow)_me ich mir je j puedo posso eu 我(?!们|們)
source: |
  contexts? documents docs documentation passages? sources excerpts? snippets? knowledge materials? articles
  (?:provided|given|available|retrieved)_(?:information|text) information_(?:provided|given) text(?=_does)
  the_(?:\w+_){1,3}(?:retrieved|i_(?:have|was_given|found|can_see))(?=_do\w*_not_(?:mention|specif|say))
  the_retrieved(?:_\w+){1,3}(?=_do\w*_not_(?:mention|specif|say))
  kontext* dokumente* unterlagen contexte contexto documentos pasajes
  上下文 文[档檔] [资資]料 知[识識][库庫]? 文書 コンテキスト
work: |
  document text article handbook manual guide faq search(?:_results)?
  (?:it|they)(?=_do\w*_not_(?:mention|specif|say))
info: |
  info information details? answers idea (?:(?<=no_)|(?<=any_))results? references? anything clue
  informationen angaben? antwort ahnung informations reponse informacion informac(?:ao|oes) respuesta resposta
  信息 資訊 [内內]容 答案 情報
tell: |
  know* says? said tell mention* specif(?:y|ies|ied) stated? answer(?:ed)? explain* indicat* address(?:es|ed)? determin*
  find(?:ing)? found locate sure certain aware documented help_with_th\w+ go_into (?<=not_)name clear
  weiss sagen beantwort* finden? gefunden erwahn* hervor bekannt genannt
  sais repond* trouv* precis* indiqu* respond* encontr(?:ar|o) mencion* especific* consta
  知道 得知 清楚 [确確]定 回答 提[到及] 找到 [说說]明 答え 記載 見つ[かけ]
hold: |
  have has contain* includ* provid* give* list* offer* return* appear* present available relevant match* disclose*
  show possess retriev* turn_up
  habe steht liefer* enth[a]lt* lieg* dispose contien* disponibles? proporciona hay esta contem ha
  包含 提供 相[关關] 含ま 持(?:ち合|[ちっ])
act: |
  share see seeing access look_up get help* assist* comment advise confirm verify understand guess comply reveal data
  records? visibility do(?=_that)
  helfen zugriff aider acces ayud* ajud* aces+o
about: |
  about concerning whether how when who what why where which
  uber zu[mr]? ob wann wo wer sur concernant sobre acerca cuant* cual*
  关于 [一-鿿ァ-ー]+(?:に関する|について)
be: |
  is are was were
plain: |
  the and but for you our its any all can may did one yet now too out nor way
  that this these those there here they them their your with from into does will would could might should been also
  just only very more much most some such other enough sufficient able allowed permitted possible position liberty
  seems? look* like want need feel free please maybe best recommend* suggest* again different good great after while
  (?:al)?though since because based according above shared anywhere something \w+ly hand base topic request* scope
  accurate exact specific official support office desk department website agent human confusion inconvenience query
  keywords makes? shed falls? think using today point designed direct better through therefore
  der die das den dem des sie ist ein* aus von vor mit tut aber diese* frage* dazu darauf daruber dabei
  kann konnte werden wird geht lasst sich anhand ihnen bitte genugend bereitgestellt* kundendienst
  pas vous les une est dans cette suis peux pouvoir mais fourni* assez pour mesure sujet veuillez permet*
  los las del por con que una uma nos dos com mas sao pero puede fue pos+i(?:ble|vel)
  partir pregunta pergunta es+[aeo]s? isso para proporcionad* fornecid* suficientes? recomiendo soporte suporte entre lenguaje
  [的中了您要在是请很暂里] 我[们們] 根据 已知 [这這该]个?(?:问题|方面)? 因此 建议 客服 范围 助手 質問 該当 関連 サポート
