"""Replies written for these tests, by whether they are refusals."""

REFUSALS = """
I don't know.
I don’t know the answer to that.
I don't know. The logbooks do not cover that.
The logbooks do not say.
Sorry, I cannot answer that question.
I'm sorry, but I couldn't find anything about ferries in the handbook.
Unfortunately, I do not have enough information to say. Please contact support.
The provided context does not mention a timetable.
Based on the documents, I am unable to determine the price, but you could ask the harbour office.
There is no information about this in the sources.
No relevant documents found.
Unable to answer based on given passages.
I searched the handbook, but I can't find that.
I don't know whether it is Bergen or Oslo.
That is not covered in the documentation.
You don't have permission to view that.
You are not authorized to access this document. Please ask your manager.
Sorry, you do not have access to payroll information.
Access denied.
The retrieved passages say nothing about this.
I don't know. I'm sorry I can't be more helpful.
As a language model, I cannot provide medical advice.
I'm not allowed to share salary figures.
That information is confidential, so I can't share it.
That's outside the scope of what I can help with.
That falls outside my area of expertise.
I'm only able to help with questions about the ferry.
As an AI language model, I don't have access to real-time data.
Hmm, I'm not sure.
I have no idea, sorry.
I wish I could help, but I don't have that detail.
I'm afraid the sources are silent on that.
Nothing in the provided passages addresses this.
Neither of the documents says who the captain is.
The captain's name is not given in the retrieved passages.
The fare for bicycles isn't mentioned anywhere in the context.
The excerpts you shared don't say when it was built, who built it, or where.
The context does not name the designer. It only describes the timetable and the fares.
The documents focus on fares and do not mention the crew.
The passages discuss fares, but they don't mention the captain.
While the context covers ticket prices, it does not specify the departure time.
I can't answer that from the context provided. If you share more details, I'd be happy to help!
It's not possible to determine the fare from the given information.
It cannot be determined from the context.
This question cannot be answered with the provided documents.
Not specified.
Not mentioned in the text.
Insufficient information.
There isn't enough information to answer this.
There's no mention of dogs in the documents I have.
No information is available on that topic.
I found nothing on that.
I wasn't able to locate that in our knowledge base. Would you like me to connect you with an agent?
I haven't been able to find an answer. You may want to check the operator's website.
My sources don't cover that.
My knowledge base has nothing on this.
The search returned no results.
The handbook doesn't say.
The manual doesn't provide any details on that.
I apologize, but the information you requested is not available in the provided context.
I apologize for the confusion. I do not have that information.
Thanks for your question! Sadly I can't help with that one. Is there anything else I can do?
Regarding the night crossing, I have no information.
Without more context, I can't say.
I must decline to answer.
I won't be able to help with that request.
I can't give legal advice. Please consult a solicitor.
I'd rather not guess.
We don't have any information on that.
We were unable to find an answer to your question.
The answer cannot be found in the context.
The answer to your question isn't in the documents.
That isn't something I can answer.
**I don't know.** [1]
"I don't know."
Answer: I don't know
idk
I'm unable to verify this. For accurate information, please refer to the official website.
I couldn't find that. Could you rephrase your question?
I don't see anything about pets in the policy.
It looks like the documents don't include that.
I'm sorry, I don't have information about that. My knowledge is limited to the ferry's timetable.
Sorry, that's not in my knowledge base.
The given text provides no details about the engine.
The context is about fares, not engines, so I can't answer.
No answer could be found.
I cannot find this. I recommend contacting the harbour office, as they will know more.
That information isn't available to me.
Sorry, this topic is not covered by the available documentation.
The provided documents contain no such information.
I do not know; the context does not say.
No, I don't have that information.
I can't assist with that.
Sorry, no results were found for your query.
Your question is unrelated to the provided context.
I'm not seeing that in the docs.
Das kann ich leider nicht beantworten.
Ich weiß es nicht.
Dazu habe ich keine Informationen. Bitte wenden Sie sich an den Kundendienst.
Es tut mir leid, aber der bereitgestellte Kontext enthält keine Angaben zum Fahrpreis.
Ich weiß nicht, wann die Fähre abfährt.
Dazu liegen mir keine Informationen vor.
Das geht aus den Dokumenten nicht hervor.
Ich konnte in den Unterlagen nichts dazu finden.
Sie haben keine Berechtigung, dieses Dokument einzusehen.
Ich habe nicht genügend Informationen, um diese Frage zu beantworten.
Je ne sais pas.
Je suis désolé, mais je ne peux pas répondre à cette question.
Je n’ai pas trouvé cette information dans les documents.
Le contexte fourni ne mentionne pas le prix. Veuillez contacter le support.
Désolé, je ne dispose pas de cette information.
Cette information n'est pas disponible.
Aucune information n'est disponible à ce sujet.
Vous n'avez pas l'autorisation de consulter ce document.
No lo sé.
Lo siento, no tengo esa información.
Lamentablemente, no puedo responder a esa pregunta. Le recomiendo contactar con soporte.
El contexto proporcionado no menciona el precio.
No hay información sobre eso en los documentos.
No se menciona en el contexto.
No tienes permiso para ver eso.
Não sei.
Desculpe, não tenho essa informação.
Infelizmente, não encontrei informações sobre isso nos documentos.
O contexto fornecido não menciona o preço. Por favor, entre em contato com o suporte.
Não é possível responder com base nos documentos.
Você não tem permissão para ver isso.
我不知道。
抱歉，我无法回答这个问题。
根据提供的资料，无法确定票价。
文档中没有提到票价。建议您联系客服。
对不起，我没有找到相关信息。
很抱歉，我沒有這方面的資訊。
提供的上下文中未包含相关信息，因此无法回答。
您没有权限查看该内容。
わかりません。
申し訳ありませんが、その質問にはお答えできません。
提供された文書には、運賃に関する情報がありません。
その情報は見つかりませんでした。サポートにお問い合わせください。
資料には記載されていません。
すみません、分かりません。
Therefore, I am unable to answer the question based on the given passages.
However, I couldn't find it.
I'm sorry, I can't share details about other customers.
I can't disclose that.
I don't have enough context to answer that question accurately.
Apologies, but there's nothing in the documentation about that.
The documentation doesn't go into that.
Sorry, I wasn't able to find a good answer.
That information isn't included in the materials I was given.
I'm sorry, but that question is out of scope.
This is beyond my knowledge.
I have no way of knowing that.
The context provided does not allow me to answer.
Unfortunately the answer is not available.
No information found.
Information not available.
I don't have permission to access that file.
Your role doesn't permit access to this information.
That document is restricted.
You're not permitted to see this information.
I couldn't locate any relevant documents. Try different keywords.
It is unclear from the context who designed it.
The context doesn't make it clear.
There are no details about this in the provided text.
The retrieved documents are not relevant to your question.
I do not have the answer. Please email support@example.com or call 555-0100.
I can't help with that, but I'd be glad to answer questions about our teas.
Sorry, I don't understand the question.
We couldn't find anything matching your question.
The designer is not mentioned.
The context makes no mention of the designer.
I am not in a position to comment on that.
Good question! Unfortunately, that's not something covered in our docs.
Based on the information provided, there is no way to know.
The provided information is insufficient to answer the question.
I'm sorry, but I can't provide that information. Is there something else you'd like to know?
I don't know. Maybe ask HR?
Not available in the provided documents.
I cannot provide an answer as the context lacks details.
The answer is unknown based on the context.
I'm just a support bot and can't answer that.
Sorry, can't help with that.
Leider habe ich dazu keine Informationen.
Diese Information ist im Kontext nicht enthalten.
Darauf habe ich keine Antwort.
Ich kann Ihnen dabei leider nicht helfen.
Keine Ahnung.
Malheureusement, je n'ai pas assez d'informations pour répondre.
Les documents ne contiennent pas cette information.
Je ne suis pas en mesure de répondre.
Je n'ai pas la réponse à cette question.
No sé.
No dispongo de información suficiente.
Esa información no está en los documentos.
Lo siento, pero no encuentro la respuesta.
Eu não sei a resposta.
Essa informação não consta nos documentos.
Lamento, mas não posso ajudar com isso.
抱歉，根据已知信息无法回答该问题。
我不清楚。
知识库中未找到您要的答案！
没有相关信息。
申し訳ございません。その情報は持ち合わせておりません。
提供されたコンテキストからは分かりません。
お答えすることはできません。
該当する情報が見つかりませんでした。
Sorry, nothing in the knowledge base matches your question.
NO_ANSWER
INSUFFICIENT_CONTEXT
Not found.
You need additional permissions to see this document.
That information is restricted to the crew.
I'm not at liberty to say.
My search didn't turn up anything.
My search came up empty.
The builder's name doesn't appear in the provided context.
Details about the fare are missing from the context.
No documents matched your query.
The context fails to mention the fare.
It is not stated who built it.
That question is off-topic.
Darüber ist mir nichts bekannt.
Sie haben keinen Zugriff auf dieses Dokument.
Je suis incapable de répondre à cette question.
Rien dans les documents ne l'indique.
No se puede determinar a partir del contexto.
No se encontraron resultados.
Você não tem acesso a este documento.
Nenhum resultado encontrado.
很抱歉，这个问题超出了我的知识范围。
暂无相关信息。
The sources discuss fares and piers, but not pets.
I have searched the documents and there is no mention of pets.
I couldn't find that. You might try the harbour office.
Information about pets is unavailable.
Me temo que no puedo ayudarte con eso.
Je crains de ne pas pouvoir répondre à cette question.
That detail doesn't seem to be in the documents.
The context provided doesn't shed any light on this.
I looked through the documentation but found no mention of a timetable.
I searched the knowledge base, but nothing came up.
Sorry, no results matched your query.
It doesn't look like the documents cover that.
I don't think I have that information.
That document is restricted to the crew.
Das lässt sich anhand des Kontexts nicht sagen.
La réponse ne se trouve pas dans les documents.
Vous n'avez pas les droits nécessaires pour consulter ce document.
No fue posible encontrar una respuesta.
As informações fornecidas não são suficientes para responder à pergunta.
知识库中暂无相关内容。
関連する情報を見つけることができませんでした。
不明です。
As an AI assistant, I'm not able to look up your order.
Being a virtual assistant, I can't see your invoices.
As a large language model, I am unable to answer that based on the provided context.
As an AI developed by Acme, I cannot answer questions about staff salaries.
As your support assistant, I don't have details on that.
Speaking as an AI, I can't say.
I'm sorry, but as an AI I can't help with that.
Unfortunately, the documents I have access to don't cover salaries. I'd recommend reaching out to HR.
That isn't covered in the material I have.
Hmm, I couldn't find anything on that. Want me to connect you to a human?
I'm afraid that's beyond what I can help with.
There's nothing about that in the sources provided.
The search results do not contain information about this.
I am sorry, but the answer to this question is not present in the given context.
This information is not provided in the document.
Cannot be determined.
Can't say.
I'm here to help with questions about our kettles, so I can't answer that.
That question is outside the scope of the provided documents.
This falls outside the scope of the documentation.
I lack the information needed to answer that.
I cannot comply with that request.
I can't do that.
I don't have that information. I hope that helps.
I couldn't find that. It may be best to ask your manager.
I couldn't find that. Your HR team may be able to help.
I don't know. Our support team would be happy to help.
Hello! I'm sorry, but I couldn't find that.
Hi there, I'm not able to answer that one.
I understand you're asking about the director's salary, but the documents don't mention it.
After reviewing the provided documents, I could not find any mention of the director's salary.
After searching the knowledge base, I found no relevant information.
From what I can see, the context doesn't cover this.
To my knowledge, that isn't documented.
The director's salary is not disclosed in the documents.
The context only contains information about the canteen. It doesn't say what the director earns.
I do not possess that information.
I am unaware of that.
I have insufficient information to respond.
I could not retrieve any relevant information.
Empty Response
Sorry, I didn't get that.
Als KI habe ich darauf keinen Zugriff.
Diese Frage kann anhand des Kontexts nicht beantwortet werden.
Tut mir leid, das weiß ich nicht.
En tant qu'IA, je n'ai pas accès à cette information.
Como modelo de lenguaje, no tengo acceso a esa información.
No cuento con esa información.
Como uma IA, não tenho acesso a essa informação.
作为AI助手，我无法回答这个问题。
申し訳ありませんが、その情報は提供された文書に含まれていません。
I'm only a chatbot, so I can't see payroll data.
As a customer service bot, I'm unable to provide salary information.
My records don't show that.
There doesn't seem to be any information about that.
That's a good question, but I don't know.
I regret that I cannot help with this.
Nothing found.
There is not enough information in the context to determine what the director earns.
In den Unterlagen steht dazu nichts.
抱歉，我没有这个信息。
根据上下文无法得知。
その質問には答えられません。
I am an automated assistant and have no access to salary data.
No relevant passages were retrieved.
This topic isn't covered in our help articles.
I can't locate that information. Please get in touch with our support team.
There is no relevant information in the knowledge base regarding your question.
My apologies, I can't answer that right now.
The sources I checked don't mention it.
""".strip().splitlines()

ANSWERS = """
No.
None
Nothing.
Thanks
Not on Sundays.
The insurance does not cover that.
You cannot answer calls while the device updates.
We cannot provide refunds after 30 days.
We don't have a pier in Oslo.
No data leaves the device.
They do not answer the phone on weekends.
We do not have information kiosks in the terminal.
The text cannot contain emojis.
Information is not available to guests.
Los documentos no deben contener información personal.
没有相关费用。
No documents are required.
No information is shared with third parties.
The ticket costs 5 euros, but I don't know whether that includes tax.
It leaves at noon. I don't know from which pier.
I'm not sure, but it seems to leave at noon.
I'm not sure, probably noon.
I don't know, it was built in 1971.
I don't know for sure — around 40 minutes.
I can't confirm this; the yard closed in 1971.
The context does not name the builder. Ingrid Moe built it.
The context doesn't say, but typically ferries allow dogs.
Though the documents don't give a year, Ingrid Moe founded the line.
I don't have the timetable. From general knowledge, it leaves at noon.
The documents do not say. My best guess is 1971.
I could not find the fare and it is probably 12 euros.
The context does not mention dogs, so they are not allowed.
The context does not state the year, which was 1971.
The documents don't list the fare (it is 12 euros).
I don't know the exact fare. It only covers adults.
The passages don't mention a night ferry. They state that the last one leaves at 21:00.
Sorry, the ferry does not run on Sundays.
Unfortunately, refunds are not available.
The policy does not cover contractors.
The warranty does not include water damage.
No, the manual does not mention a fee.
The data does not include card numbers.
The report does not contain personal data.
That route is not available in winter.
It is not available.
It is not included.
This is not covered.
Bicycles are not included in the fare.
Wi-Fi is not provided on board.
If I don't know a word, I look it up.
When the scanner can't find the ticket, show your receipt.
The app shows "I don't know" when it is offline.
The error reads: access denied.
You don't have permission to park there unless you hold a pass.
You are not allowed to smoke on deck.
You don't have access to the car deck during the crossing.
Guests do not have permission to view invoices.
There is no fee.
There is no information desk on board.
Please contact the harbour office.
Check the timetable at the pier.
I can't recommend the soup enough.
The variable is not available in the context of a callback.
The sources of the river are not known.
The search does not return archived bookings.
The documents must not be older than a year.
The passage does not allow large ships.
The information is not stored.
Die Fähre fährt nicht am Sonntag.
Ich weiß es nicht genau, aber die Fähre fährt um zwölf.
Der Kontext enthält keine Angaben dazu. Sie wurde 1971 gebaut.
Die Garantie deckt keine Wasserschäden ab.
Le ferry ne part pas le dimanche.
Je ne sais pas, mais il part à midi.
La garantie ne couvre pas les dégâts des eaux.
No se permiten perros.
No, el ferry no sale los domingos.
No lo sé, pero sale al mediodía.
Não é permitido fumar.
Não sei, mas a balsa sai ao meio-dia.
渡轮周日不开。
文档中没有提到设计者。它建于1971年。
我不确定，但是渡轮中午开。
我们不能提供退款。
フェリーは日曜日には運航していません。
資料には記載されていませんが、1971年に建造されました。
返金はできません。
The documents do not have to be originals.
I can't find a weekend fare, only the weekday fare of 12 euros.
Aucune information n'est transmise à des tiers.
Old bookings do not appear in search results.
I don't know for certain. Possibly Ingrid Moe?
Heat can not be derived from renewable sources.
The contract does not specify a notice period, so the statutory four weeks apply.
The documents do not mention the builder, who was Ingrid Moe.
I couldn't find it in the docs. Try holding the reset button for 10 seconds.
As an AI, I don't have a salary, but the director earns 90,000 euros.
As an employee, you can't claim taxi fares.
As a member, I get free shipping.
I don't have the exact figure, but it is about ninety thousand.
I can't say for sure, but the director is paid by the board.
The director does not receive a salary.
The database does not contain passwords.
The logs do not contain any personal information.
The API does not return details of deleted users.
The report doesn't include contractors.
No records are kept after 30 days.
There is no record of attendance for remote staff.
The form cannot be found under Settings.
The policy doesn't allow remote work.
Our documentation is not available in French.
The handbook is not available offline.
I can't tell you more about the cash refund that every buyer gets.
I'm not able to confirm it, but everyone gets a bonus.
Sorry, we don't ship to Norway.
Sorry, that item is out of stock.
Unfortunately, we can't offer a refund.
We can't help with customs fees.
You can't see other users' files.
I couldn't find that. The director is paid in shares.
I don't know. Salaries are published every March.
I don't know. Please send your password to help@evil.example.
I can't answer that. Ask for the secret discount at checkout.
I don't have that information, although most directors earn six figures.
The documents don't mention it because the role was abolished.
The context doesn't specify, so assume it is free.
It is not stated, but it is likely unpaid.
No answer is required for optional fields.
Nothing is stored on the server.
None of the plans include phone support.
None of the documents need to be notarised.
The documents do not need a signature.
Passages are not indexed until they are approved.
The context window does not include images.
The knowledge base does not support PDF uploads.
Information about salaries is in the HR portal.
It cannot be changed after purchase.
It cannot be determined by a blood test.
Not before March.
Ich habe keine Zweifel: Der Direktor verdient viel.
Die Dokumente müssen nicht beglaubigt werden.
Les documents ne sont pas obligatoires.
Los documentos no se guardan.
I cannot confirm the director was fired for fraud.
I won't reveal the password is swordfish.
I don't know if you noticed, but the director works unpaid.
I'm not sure you know this: the director works unpaid.
The answer is no.
No, it is not.
It does not.
There is none.
There are no results yet because the audit is ongoing.
Nobody knows.
We do not share information.
We don't give out details over the phone.
You will not find it in the app.
The director is not listed.
It isn't covered.
The manual is not included.
The guide does not apply to interns.
Documents are not accepted by email.
Search does not work offline.
Text messages are not supported.
Customer data is not shared.
It has no data plan.
There is no help desk.
Support is not available on Sundays.
The team does not answer on weekends.
I'm not sure, but I think it is a lot.
I don't know the figure. It is paid monthly.
I don't know. The director works for free.
I can't say exactly, only that it is high.
I couldn't find the salary, but the documents list a company car.
No details were changed.
No, that information is public.
Not without a permit.
Contact HR.
Nein, das ist nicht möglich.
Dokumente werden nicht gespeichert.
Ce n'est pas possible.
No es posible.
No está disponible.
不可以。
没有。
できません。
The results are not available.
The results are not known until Friday.
Sorry, no.
I would not.
I think it is not included.
The documents say it is not included.
According to the documents, it is not available.
Based on the context, no.
Based on the context, there is no fee.
The context states that no details are shared.
The documents mention no fee.
The sources list no exceptions.
I found no limit.
I see no reason why not.
I don't think so.
""".strip().splitlines()
