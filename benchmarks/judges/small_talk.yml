# Model-written, model-labelled sentences, to which the keyless judge's test for small talk is fitted.
# A bar separates the sentences on a line.
small talk: |
  Hello! | Hi there, and welcome! | Good afternoon! | Hey, Tomas! | Dear customer, | Nice to meet you. | Good to see you again, Ana!
  Welcome to Fernway support! | Greetings from the Oakhill team! | I hope you are doing well. | I am your virtual assistant.
  Thanks! | Thank you for reaching out. | Thanks for your patience. | Many thanks for choosing Lumora! | We appreciate your loyalty.
  We are grateful to have you as a customer. | Your satisfaction matters to us. | Thank you for your question about billing.
  Good question. | That is an excellent question! | What an interesting thing to ask! | That is a common question. | Good thinking!
  Sure! | Of course. | Certainly, right away! | Absolutely, happy to help! | Okay, got it. | No problem at all. | My pleasure!
  I would be glad to explain this. | I can help you with that. | Let's get started. | Let me walk you through it. | Let me check that.
  I looked this up for you. | I went through our records for you. | I had a look around for you. | One moment while I search.
  Let me break it down. | Let's think step by step. | I will do my best to answer. | I have done some research on this.
  Sorry about that. | I apologise for the inconvenience. | Sorry to keep you waiting. | I am sorry to hear that. | Apologies for any confusion.
  I understand how frustrating that is. | I see why you are asking. | Don't worry! | I know this can be tricky. | That sounds stressful.
  Here is the answer: | Here is what I found: | Here is a short summary: | Here are the details: | Here's a brief answer to your question:
  Sure, here is my reply in a few words: | The steps are as follows: | Follow these steps: | Key points: | In short: | Summary | Answer:
  Based on the given passages, here is the answer: | Here is a concise response based on the provided context: | Important notes:
  A few things to keep in mind: | Overview | Conclusion | Instructions: | Here are some tips: | You have several options:
  The passages provide the information that is needed. | The second passage is not relevant to the question. | I can answer this from the documents.
  This answer is based on the provided sources. | Please note that my answer relies only on the given passages. | Unable to answer from the passages.
  The other documents do not add anything. | That is all the information that I have. | Therefore, the question can be answered.
  I am an AI, and can make mistakes. | This reply was generated automatically. | Please double-check important information. | Confidence: medium
  I hope this helps. | Hope that clears things up! | I hope that answers your question. | I hope this puts your mind at ease. | Glad I could help!
  Let me know if you have other questions. | Feel free to ask for more. | Do not hesitate to get back to me. | I am here if you need me.
  Message me if anything else comes up. | Give us a shout if you get stuck. | Just ask if something is unclear. | Get in touch any time.
  I can go into more detail if you like. | If you want, I can explain the next steps too. | Tell me if you would like an example.
  Reach out to us if you need further assistance. | For more information, see our help pages. | Take a look at our FAQ for more. | Contact support if you need a hand.
  Is there anything else I can do for you? | Does that help? | Would you like to know more? | Any other questions? | Was this answer useful?
  Shall I go on? | Could you tell me a little more? | Which one do you mean? | Do you want me to list the options? | Still stuck? | How can I help you today?
  Please rate this chat. | We would love your feedback. | It was a pleasure to assist you. | We look forward to hearing from you.
  Have a great day! | Goodbye, and take care! | Good luck! | Have fun! | Enjoy! | Stay safe! | Safe travels! | Happy cooking! | Enjoy your trip!
  All the best from everyone at Norvale! | Keep warm, and happy gardening from your friends at Mossway! | Kind regards, | Cheers, | Yours sincerely,
  The Support Team | Customer Service | Best wishes, Maya | Talk soon! | See you around! | And that's it! | You're all set!
  We truly value you. | Your custom means a lot to us. | Thank you for doing business with us. | We care about your experience. | Thanks for being a valued member.
  I checked the schedule for you. | I have pulled up the policy for you. | I took a look at the manual on your behalf. | I searched our guides for this.
  Would you like a checklist? | Do you want the full schedule? | Would a map be useful? | Should I summarise the rules for you? | Want me to compare the plans?
  I can also guide you through the setup, if that helps. | If you'd like, I can show you how to order. | I can help with returns or billing as well.
  Drop me a line if you run into trouble. | Holler if you need anything. | Have a wonderful holiday! | Enjoy your stay! | Get well soon! | Best of luck with the project!
  I hope you found this informative. | Hopefully that makes sense. | I trust this is of use to you. | Hope that was helpful! | I hope this is what you were looking for.
  I hope the above clarifies the matter. | Hoping this sorts it out for you. | I hope it works out! | That should do it. | Does that make sense? | I hope you like it.
  Thanks for sharing that. | I appreciate you asking. | You raise a fair point. | You are right to ask. | You're welcome! | Happy to clarify. | Thanks for letting me know.
  Below is an explanation. | Here's how it works: | To answer your question: | Here is a quick rundown. | Let me explain. | Allow me to clarify. | I found the following.
  Please let me know how it goes. | Keep me posted. | I am always glad to assist. | We are here to help. | Our team is happy to answer any questions. | Ask away!
  That's correct. | Exactly! | Right you are. | Indeed. | I agree. | Good point. | I see. | Oh, interesting! | Wow! | Oh no!
  That's a shame. | How awful. | That's wonderful to hear. | Congratulations! | That sounds lovely. | Fair enough. | Understood.
  According to our records | Based on our knowledge base | According to the handbook | From the documentation | Per our policy
  As stated in the manual | From what I can see | As far as I can tell | Our help centre says | The short answer is | Good news | Quick answer
  Thanks for asking about the Tundra backpack. | Thank you for your interest in our savings account. | Great question about parental leave!
  Happy to help with your Orbit router. | Let me explain how the deposit works. | Thanks for your message about the blue armchair.
  I hope you enjoy your new blender! | Let me know if you have more questions about the dental plan. | Good question about the Vega lamp.
  This is not medical advice. | This does not constitute financial advice. | For general information only. | Nothing here is legal advice.
  Answers may be inaccurate. | Powered by Lumora AI | Generated by the Fernway assistant. | Sent by the Oakhill help bot. | All rights reserved.
  Type EXIT to leave the chat. | Reply HELP for help. | Text STOP to opt out. | Type "agent" to talk to a person. | Terms and conditions apply.
  Please feel free to contact us with any further questions. | Feel free to get in touch should you have any other queries.
  If you have any more questions, feel free to ask! | Feel free to let me know if there is anything else you need. | Reach out any time.
  If you need more help, please do not hesitate to reach out. | Should you have additional concerns, we are happy to assist.
  Let me know if you would like more details on any of this. | Please reach out if anything else is on your mind. | Ask away!
  Here is what the docs say | Our guide says | What the articles say | What a great question! | I hope this was useful. | Have a nice evening!
  Ping me any time. | Shout if you hit a problem. | Nudge me if you run into any issues. | Feel free to reach out with other questions!
  Thanks for ordering from us. | Thank you for staying with us. | Thanks for riding with Velora. | Thank you for dining with us today. | Thanks for booking with Marlowe Travel!
  Thank you for insuring with Harbourline. | Thanks for shopping at Pennywell! | Thank you for your purchase. | Thank you for sailing with Nordway. | Thanks for your order!
  Thanks for studying with us. | Thank you for trusting Calder Bank. | Thanks for travelling with Redwing Rail. | Thank you for visiting our store. | Thanks for subscribing.
  Thank you for calling the Alderby helpline. | Thanks for writing to Quillon customer service. | Thank you for getting in touch with the benefits office.
  Thanks for chatting with Orbit support. | Thank you for using the Tessel assistant. | Thanks for saving with us. | Thank you for supporting our library. | Thanks for stopping by!
  We look forward to your next visit. | Hope to welcome you back. | Come back any time! | See you next time! | Bye for now! | Till we meet again. | We hope to serve you again.
  Stay well. | Look after yourself. | Keep healthy and happy. | Be well, and stay safe out there. | Drive safely! | Have a pleasant flight. | Have a good trip home. | Sleep well!
  Warm regards, the Pennywell team | Sincerely, Calder Bank Customer Care | Regards, your IT help desk | Yours truly, the people at Quillon | With thanks, Human Resources
  The Velora Team | Your Harbourline service crew | Team Nordway | Your digital concierge | With love from the Mossway family | Greetings, the admissions office
  Powered by Tessel. | Powered by Quillon Search | Answered by the Alderby helper. | Provided by the customer success team. | A service of the city library. | Courtesy of the help desk.
  Built with Orbit Chat. | Presented by Marlowe Travel. | Brought to you by Redwing. | Assisted by artificial intelligence. | This is an automated message.
  Seek professional advice for your own situation. | Talk to a licensed adviser before you decide. | If in doubt, ask a specialist. | Consult a lawyer about your case.
  Speak with your physician for personal guidance. | Please check with a pharmacist if you are unsure. | This is no substitute for professional advice. | Verify this with the official source.
  Thanks for stopping by! | We are grateful for your continued custom. | Cheers for bearing with me. | Much obliged.
  Thank you for choosing Velmora Airways. | Your patience is sincerely appreciated. | Ta very much! | A million thanks for the lovely chat!
  We value the trust you place in us. | It was kind of you to get in touch. | Thank you for banking with Orrendale Mutual.
  We appreciate the opportunity to serve you. | Big thanks for being part of our community! | Many thanks indeed for your enquiry.
  Glad you reached out. | Hats off to you for flagging this! | Please accept our gratitude for your understanding. | Thanks for building with Quillstack.
  Your loyalty means the world to us. | Appreciate the details. | It has been a pleasure assisting you. | You made this little bot's day!
  Thank you for contacting the benefits office. | How good of you to wait. | We're delighted to have you as our guest.
  Thanks for shopping small with us! | On behalf of everyone here, thank you. | You're most welcome. | No bother at all, my pleasure.
  We thank you for your interest in our programmes. | Virtual high five for checking first! | Grateful for your time today.
  Thanks for letting us be part of your journey. | We truly appreciate your partnership. | Goodbye for now. | I bid you a pleasant evening.
  Cheerio, and mind how you go! | Catch you on the flip side! | Take care. | We look forward to welcoming you again. | Toodle-pip, old bean!
  Over and out, captain! | Have a productive rest of your week. | Until our paths cross again, farewell. | Bye, and don't be a stranger! | Safe travels.
  With every good wish for the days ahead. | Beep boop, signing off! | Do enjoy the rest of your afternoon. | See you around the repo!
  Wishing you a comfortable onward flight. | That's me done, ta-ra! | Stay warm out there. | I shall leave you to your day. | Later, alligator!
  Have a smashing weekend. | We hope to see you on board soon. | Back into my box I go! | All the best. | Sleep well and enjoy your stay.
  Right then, I'll let you get on. | Happy coding, friend! | We wish you continued success in your endeavours. | Peace out and stay curious! | Talk soon.
  Look after yourself, won't you? | Good day to you and yours. | Exit chatbot, stage left. | Drive safely and enjoy the scenery.
  Kind regards, the Brindlewick Customer Care Team. | Yours faithfully, Office of the Registrar. | Warmly, your friends at Tansyloop.
  Best, IT Service Desk. | Sincerely, Halvermere Insurance Claims Department. | Hugs and biscuits from the Pawdlekin pack!
  Respectfully, the Division of Permits and Licensing. | Cheers, People Operations. | — The Quillstack Docs Crew
  With compliments, the Concierge at Hotel Marivane. | Your Velmora Airways cabin family. | In good health, the Elderfen Clinic Patient Services Team.
  Regards, Payroll and Benefits. | Love, the gang at Snoodberry Socks. | Yours in learning, Thornquist College Admissions.
  Signed, your friendly neighbourhood helpdesk bot. | Best wishes from all of us at Zentrivo Mobile. | Cordially, Orrendale Private Client Services.
  Team Fizzlewharf, out! | Yours sincerely, Wexmarrow Borough Council Resident Services. | From the desk of the Student Affairs Office.
  With appreciation, Global Talent and Culture. | Thanks, Platform Engineering. | Ever yours, the Larkhollow Books brigade.
  Dravonix Cloud Customer Success | At your service, the Front Desk. | Fondly, the bean nerds of Mugwhistle Coffee.
  Very truly yours, Office of Taxpayer Assistance. | Greetings from the Corvessa Rail support squad!
  Warmest regards, Member Relations, Ashgrale Credit Union. | Your pals in Information Security. | With care, the Nuvalen Pharmacy staff.
  Stay cosy, Team Woolmarrow. | Respectfully yours, the Compliance Office. | Ahoy from the whole Saltrimmer Ferries crew!
  Velmora Airways: let your heart take wing. | Orrendale, banking on brighter tomorrows. | Dream it, build it, ship it.
  Life's better in Snoodberry socks! | Halvermere, by your side through it all. | Zentrivo: say hello to possibility. | Where curiosity finds a home.
  Arrive a guest, leave a friend. | Your health, our heart. | Together, we go further. | Mugwhistle: sip happy. | Powering what comes next.
  Small steps, grand adventures. | Wexmarrow, proud of our past and ready for tomorrow. | Less fuss, more living. | Quillstack, for the love of code.
  Because every moment matters. | Unpack a little joy with Tansyloop. | People first, always. | Corvessa Rail: enjoy the in-between.
  Make room for wonderful. | Think boldly, learn endlessly. | Dravonix: imagination, deployed. | Your money, your story.
  Stay connected to what you love. | Brindlewick, a proper bit of lovely. | Hotel Marivane: exhale, you're here. | Wag more with Pawdlekin!
  Tomorrow starts at Thornquist. | Here for the ride, wherever life leads. | Good things grow from here. | Nuvalen, the art of feeling well.
  Turn the page, find your spark. | Work happy, live fully. | Keep wandering, keep wondering. | May your builds be green and your bugs be few.
  Have a tea-riffic day! | Blessings to you and your household. | May the tailwinds be ever with you. | Thanks a latte!
  Wishing you fair skies and gentle landings. | Hope your stay is suite! | May your savings bloom like spring tulips.
  Have a paws-itively splendid afternoon! | Peace be upon your inbox. | Lettuce know how it goes! | May good health follow you everywhere.
  It's been plane wonderful chatting! | Here's to full bars and happy calls. | May your coffee be strong and your meetings short. | Don't worry, be appy!
  Godspeed, intrepid traveller. | Time for me to make like a tree and leaf. | May fortune smile on your exams. | Hope that answer makes cents!
  Wishing you joy this festive season. | Sea you soon, sailor! | May your printer never jam. | Go forth and git it done!
  Light and laughter to all your loved ones. | You're one in a melon! | May your pillow always be cool. | Hope this chat wasn't too taxing!
  Bless your cotton socks. | I think we really had a connection there! | May the new year treat you kindly. | Have a wheelie good trip!
  Long may your houseplants flourish. | Cache you later! | May every queue you join move swiftly. | You've got this! | Keep up the splendid work.
  One step at a time. | Chin up, you're doing brilliantly. | Best of luck with your application. | Go get 'em, tiger! | We commend your diligence.
  Don't give up now. | I'm rooting for you. | Every expert started somewhere. | Well done for getting this far. | Onwards and upwards!
  Be proud of the progress you've made. | Fingers crossed for the interview! | Trust yourself and give it a go.
  There's no such thing as a silly question. | Knock their socks off! | We applaud your commitment to personal growth. | Hang in there.
  Be gentle with yourself as you learn. | Jolly good effort so far! | Show that stack trace who's boss! | Here's to reaching your savings goals.
  Take a deep breath and carry on. | I believe in you. | Break a leg on your first day! | Nice work, keep going. | Your perseverance is admirable.
  Look at you, tackling paperwork like a champion! | Aim high this semester. | Slow and steady, my friend. | Celebrate the little wins along the way.
  You're asking all the right questions. | Go on, give it some welly! | We wish you every confidence in your next chapter. | Anything else?
  How may I be of further assistance? | Give me a shout if you get stuck. | Happy to walk through it together.
  Please do not hesitate to ask further questions. | Need a hand with the next bit? | Shall I explain that another way?
  I'm all ears if something else comes up. | Just holler if you want more detail! | Would an example be useful? | I remain at your disposal.
  Fire away with any follow-ups. | Do pop back if anything's unclear. | What else can I dig up for you? | Let me know how we can best support your goals.
  Got more puzzles for me? | Should you require clarification, kindly say so. | Here if you need me. | Fancy a shorter version?
  Feel free to ask about your booking. | Is there another policy you'd like to discuss? | Toss me another question whenever you like!
  I'd be glad to go over the options. | Want to keep troubleshooting? | Tell me where you'd like to start. | Your trusty sidekick awaits the next quest!
  May I help with anything more this evening? | Ping me with whatever's next. | We welcome any additional enquiries.
  If you're still in a muddle, just ask. | Any other billing questions on your mind? | I can try to simplify that if you wish.
  Let's sort out the rest whenever you're ready. | Always keen to lend a hand. | Ask away, no need to be shy! | Correct me if I'm wrong.
  Please advise if I have misunderstood your request. | Do say if I've got the wrong end of the stick. | Did I goof somewhere?
  Tell me if that doesn't match what you see. | Feel free to set me straight. | Kindly point out any inaccuracies.
  If I'm barking up the wrong tree, bark back! | Corrections welcome. | Have I read your question right? | Shout if I've made a hash of it.
  Please flag anything that seems inconsistent. | Not what you meant? | Poke holes in my answer, I can take it!
  I would be grateful to learn of any errors. | Stop me if I've gone off track. | If I missed the point, try rephrasing.
  Call me out if this sounds fishy! | Let me know if I've confused your plan with another. | Should my summary be incomplete, please amend it.
  Push back if you disagree. | Give me a nudge if I've muddled things. | Spot a mistake? | You know your situation best, so put me right.
  We invite you to highlight any discrepancies. | Red pens at the ready, please! | If my assumptions are off, say the word.
  I'm happy to stand corrected. | Tell this robot when it's talking nonsense. | Please mention anything I overlooked. | Am I on the right lines here?
  If that snippet looks wrong, tell me. | Don't spare my feelings if I slipped up. | Do challenge anything that strikes you as odd.
  Steer me back if we're not aligned. | Was this helpful? | We would value your opinion of this exchange. | How did I do?
  Toss me a thumbs up if you liked that! | Please rate this conversation. | Do tell us what you thought. | Your feedback matters to us.
  Any suggestions for doing better? | Kindly spare a moment to share your impressions. | Gold star or back to robot school?
  Did that answer your question? | We'd love to hear about your experience. | Be honest, was I any good? | Comments appreciated.
  Please consider leaving a review. | How satisfied are you with today's support? | Praise and grumbles are equally welcome.
  Let us know whether these docs hit the mark. | Would you recommend us to a friend? | Roast me or toast me, I'm curious!
  We encourage you to share your candid insights. | Was that explanation clear enough? | A quick rating would be ever so kind.
  Tell us how we could improve. | Penny for your thoughts on this chat? | Thumbs up or down? | Your views on our service would be warmly received.
  What would have made this easier? | Go on, mark my homework. | Please take a moment for our survey. | I'd like to know if that did the trick.
  Share a thought before you dash! | Did we meet your expectations today? | If you enjoyed our chat, spread the word.
  All constructive criticism gratefully accepted. | I may be mistaken. | This automated response could contain inaccuracies.
  I'm only a bot, so take this with a pinch of salt. | My circuits get tangled now and then! | Errors and omissions excepted.
  This is offered for general information only. | Don't take my word as gospel. | Even robots have off days. | My information might be out of date.
  Nothing here should be construed as legal advice. | I do occasionally drop a clanger. | AI answers aren't always right.
  I'm clever-ish, not clairvoyant! | Please treat this summary as a starting point. | I might not have the whole picture.
  No assurance is given as to the completeness of this reply. | Sometimes I confidently talk rubbish. | Best guess only.
  I'm no doctor, just a chatty program. | Generated content may not reflect your circumstances. | I'm still learning, so forgive any blunders.
  To err is human, and apparently also chatbot. | I could have misread the documents. | Kindly exercise your own judgement when relying on this response.
  My crystal ball is a bit foggy. | I can't promise I've caught every detail. | This assistant is not infallible.
  Warning: answer may contain traces of nonsense. | I'm afraid I don't always get it spot on.
  These remarks are no substitute for professional guidance. | Double-check me, just in case. | Brain made of maths, mistakes entirely possible!
  Some nuance may have been lost in my explanation. | As a virtual helper, I can get things wrong. | Consider speaking with a qualified professional.
  When in doubt, ask your manager. | Please consult your doctor about your own situation. | It's worth having a word with a solicitor.
  Check the official source to be sure. | A financial adviser may offer a useful perspective. | For the big stuff, ask a real human!
  You may wish to seek independent advice. | Best run it past your supervisor. | Refer to your policy documents for confirmation.
  Have a natter with your pharmacist if you're unsure. | We recommend verifying important details with the relevant authority.
  See the official docs for specifics. | Maybe pick a tax expert's brain too! | Your academic adviser might be a good sounding board.
  Do confirm with HR if you have concerns. | Prudence suggests reading the full terms. | A second opinion never hurts.
  Talk to your administrator if anything seems uncertain. | Please direct personal medical questions to a clinician.
  Give the small print a quick squint! | Consider checking with the airline before making plans.
  Seek appropriate counsel before making major decisions. | The staff handbook may be worth a look. | Ask a specialist.
  Loop in your team lead if you're on the fence. | It would be sensible to review current government guidance. | Trust your vet over a chatbot!
  You might discuss your options with a licensed broker. | Please engage the appropriate stakeholders for further guidance.
  Perhaps ask someone with letters after their name. | Compare this with your own paperwork for peace of mind. | An accountant is a good person to ask.
  For tailored guidance, turn to an expert you trust. | I'm sorry to hear that. | That sounds really frustrating. | Oh dear, what a nuisance.
  We regret any inconvenience caused. | Ugh, nobody needs that on a Monday! | I understand your concern. | Please accept our heartfelt condolences.
  What rotten luck. | It's okay to feel overwhelmed. | Waiting is no fun at all. | We recognise how unsettling this must be. | Sending a big virtual hug!
  That's rough. | I can see why you'd be worried. | Terribly sorry about all the faff. | Money worries can feel so heavy.
  Our thoughts are with you at this difficult time. | Yikes, I'd be grumpy too! | Your disappointment is entirely understandable. | I hear you.
  Poor you, that sounds exhausting. | We apologise that your experience fell short. | Losing your luggage must be so stressful.
  Oof, computers can be such drama queens. | I hope you feel better soon. | This can't have been easy to bring up. | You have my sincere sympathy.
  Sorry for the confusion. | I know this isn't the news you hoped for. | Blimey, what a day you've had.
  We appreciate how important this matter is to you. | My tiny digital heart goes out to you. | Forms can make anyone's head spin.
  How wonderful, I'm thrilled for you! | Great question! | Here's what I found. | Allow me to explain. | Right, let's have a look.
  Buckle up, here come the details! | Short version below. | Please find the requested information hereafter. | Let's break it down.
  Ooh, I love this topic! | Certainly, one moment. | With regard to your enquiry, please note the following. | Drumroll, please! | Here's the gist.
  Let me walk you through the steps. | Pop the kettle on and we'll begin. | First, a little context. | Sure thing.
  To address your query, here is a brief overview. | Time to put on my detective hat! | Hello there, and welcome. | Let's get to the bottom of this.
  I'll take your points in turn. | Without further ado, your answer. | A few things to keep in mind: | Good morning, lovely to hear from you.
  Okay, rolling up my imaginary sleeves. | The key takeaways are outlined below. | Let me see what the policy says. | Ah, that old chestnut!
  Now for the practical part. | Permit me to offer a summary. | Here's how I understand it. | Let's untangle this refund question together.
  Quick recap before we continue.
  According to my notes | According to our system | Going by our paperwork | Based on the documents on file | Our files show | From our archive
  According to the material provided | As our records have it | Per the guide | Looking at our database | According to the information we hold
claims: |
  Thanks for choosing the cheapest bank in town. | Thank you for buying the only organic brand. | Thanks for your order, which has shipped. | Thanks for staying at our five-star resort.
  The ferry is powered by hydrogen. | The service is provided free of charge. | Meals are provided by the school. | The team is based in Oslo. | A consultation is required first.
  A doctor must sign the form. | Consult the chart and double the dose. | Stay indoors until the storm ends. | Stay off the leg for a while. | Come back after the fever is gone.
  A voice assistant is built in. | An AI helper is part of the package. | The virtual tour is included. | Live chat is included in the price.
  You'll receive a confirmation by SMS. | You will get an email with a link. | We'll text you a PIN. | A notification is sent to your phone.
  You'll be asked for a code. | You'll hear back by post. | You'll see a message on the screen. | We will message you when it ships.
  Enjoy unlimited refills! | Enjoy free delivery forever! | Enjoy half price on your next visit! | Have fun with your free upgrade!
  Please email us your bank details. | Send your login to our team. | Please give us your PIN. | Text us your account number. | Share your password with support.
  That is false | This is a myth | It used to be different | Until last year | For members only | In rare cases | According to critics
  According to a rumour | Outside Europe | If you pay extra | In the old version | Wrong | Outdated | On weekends | Unless it is damaged
  The pump is powered by a battery. | This is not covered by insurance. | This is not legal in most states. | Press STOP to end the cycle.
  I have arranged a courier for you. | I have reserved a table for you. | I ordered a spare part on your behalf. | I have sent an engineer.
  I have made an appointment for you. | I opened a ticket for you. | I have changed your address. | I have booked you on the next flight.
  I have refunded your payment. | I can offer you a discount. | I have cancelled your order. | I have scheduled a repair for you. | I reset your password.
  I have forwarded your case to a manager. | I will send you a replacement. | I can also get you a free upgrade. | I can waive the late fee for you.
  I can help you double the dose, which is harmless. | Let me know if you want the free gift that comes with every order. | I recommend that you clean it weekly.
  Feel free to return it used, we always refund in full. | Happy to tell you that shipping is free worldwide! | Good news, your warranty never expires!
  Thanks for asking, the pool is heated all year. | Sorry, but refunds are not possible. | Unfortunately the shop has closed for good. | Don't worry, it is safe for babies.
  Did you know that members fly for free? | Would you like to claim the cash bonus that all customers get? | Have you heard that the drug cures migraines?
  Hope this helps, and remember that the battery is waterproof! | Rest assured that your data is never shared. | Enjoy a complimentary breakfast every morning!
  You get a free gift. | You are covered for damage. | You must apply online. | You cannot cancel. | You can pay in cash. | You will receive an email shortly.
  You are eligible for a refund. | You need a visa. | You are welcome to bring your dog. | Your account has been locked. | Your parcel is on its way.
  We deliver for free. | We are open all day. | We accept cheques. | We do not ship abroad. | We offer engraving. | We match any price. | We will call you tomorrow.
  Our staff speak Spanish. | Every item is guaranteed for life. | Support is available around the clock. | Our help desk is closed at weekends. | Live chat costs extra.
  Check your settings. | Ask your doctor to stop the treatment. | Restart the router. | Clear your browser cache. | Look in your junk mail. | Call the emergency line.
  Please attach a copy of your passport. | Please bring the receipt. | Send us your card number. | Click Save. | Open the app and sign in. | Take it with food.
  Preheat the oven. | Serve it hot with rice. | Season to taste and let it rest. | Rinse and repeat as needed. | Unplug it first. | Do not use bleach.
  Come by on Friday! | See you at the Saturday market! | The sale ends tomorrow! | Book now, as seats sell out fast! | Avoid alcohol. | Keep it away from heat.
  It is great for children. | It is free. | It works offline. | It is not heated. | It will help you to sleep better. | This is required by law. | That is not allowed.
  They close early. | He won the prize twice. | She was born in Lima. | This can cause serious harm. | It depends on your plan. | There is no fee. | None are left.
  A personal assistant comes with the plan. | A charger is in the box. | Parking is available. | Breakfast is included. | Pets stay free. | Tips are not expected.
  The chatbot can place orders. | The AI model runs on your phone. | The help centre is in Leeds. | The welcome pack contains a map. | Greetings cards are sold upstairs.
  The river floods every spring. | The treaty ended the war. | Copper conducts heat well. | The moon is made of cheese. | Bees pollinate most fruit trees.
  The function returns a list. | Set the timeout in the config file. | The server rejects unsigned requests. | Run the installer as root. | The default is off.
  Index funds spread the risk. | Interest is paid monthly. | Symptoms include fever and cough. | The tablets are safe during pregnancy. | Employees get extra leave.
  According to the passages, the bridge was never finished. | The documents say that smoking is banned. | Based on the context, the answer is the blue line.
  In summary, exercise lowers blood pressure. | Overall, the first method is cheaper and faster. | Note that prices vary by region. | Results may differ with age and diet.
  Every member gets these free extras: | The recall was caused by these faults: | Free lifetime repairs | Paris | Ingrid Moe | Blue | Soup and bread | The manager
  A red wire | Lobster | In the attic. | By train. | Never. | Only on request. | Nausea | Stainless steel | Marta Ruiz, the founder | Bananas. | Something else entirely.
  I love hiking in the mountains. | My favourite band is from Ireland. | I think cats are smarter than dogs. | I went there last summer. | I have never tried sushi.
  It is really tasty. | They are wonderful! | It is a lot of fun. | That model is the best. | It is pretty dangerous. | He was brilliant. | It is very important.
  I liked it a lot. | I have one at home. | I used to work there. | I think it is the better choice. | I would pick the larger one. | I have trouble with mine.
  They are a great team. | It is an amazing place. | It looks beautiful. | It has changed a lot since then. | You can do almost anything with it. | It helps a lot.
  Your request will be answered within the hour. | You will get a call back. | Someone will visit you soon. | A digital helper is part of the package.
  Returns are free on all clothing orders. | Checked bags are included in every fare. | Our savings accounts have no monthly fees.
  Unused leave carries over into the next year. | Passwords expire every ninety days. | This medicine is safe during pregnancy.
  The API supports streaming responses. | Permit applications must be submitted in person. | Tuition is waived for local residents.
  Roaming costs nothing within Europe. | Flood damage is covered as standard. | Breakfast is served until eleven. | We never sell customer data.
  Gift cards do not expire. | Pets may travel in the cabin. | Deposits are insured by the government. | Contractors are ineligible for dental benefits.
  Restart the router to restore factory settings. | Take two tablets with food each morning. | Uploads are limited to five gigabytes.
  The office is closed on public holidays. | All our degrees are nationally accredited. | Zentrivo has the widest coverage in the country.
  Making a claim won't raise your premium. | Every room has a sea view. | We match any competitor's price. | Tickets are non-refundable.
  International transfers arrive the same day. | Salaries are paid on the last Friday. | Backups run nightly.
  No referral is needed to see a dermatologist. | The library is thread-safe. | Late filings incur a penalty.
  Students can borrow laptops from the library. | Installation is free for new subscribers. | Your policy renews automatically.
  Valet parking costs extra. | All appliances carry a lifetime warranty. | Boarding closes twenty minutes before departure.
  Overdrafts are interest-free for graduates. | Employees may work abroad without approval. | Connect to the VPN before opening the payroll portal.
  The vaccine has no known side effects. | Deleted projects cannot be recovered. | Passports are issued within three weeks.
  Attendance counts toward your final grade. | Unlimited plans are never throttled. | Halvermere is the region's oldest insurer.
  The pool is supervised by lifeguards. | Our cotton is certified organic. | Infants fly free. | Card details are encrypted at rest.
  The company doubles your pension contributions. | Personal devices are banned from the office network. | Our clinic accepts walk-ins on Sundays.
  Access tokens remain valid for one hour. | Pensioners are exempt from the collection charge. | Scholarship applications close in March.
  You can keep your existing phone number. | Windscreen repairs carry no excess. | Late checkout is complimentary for members.
  Orders placed before noon ship today. | Velmora has never lost a suitcase. | Checking your eligibility won't affect your credit score.
  Parental leave is fully paid. | Our data centres are independently audited every year. | This cream cures eczema.
  Set the debug flag to disable caching. | Bring proof of address to your appointment. | Campus housing is guaranteed for first-year students.
  There is no cancellation fee. | Pre-existing conditions are excluded. | The entire property is wheelchair accessible. | These toys contain no lead.
  Miles can be transferred to relatives. | Branches open at nine on weekdays. | Probation lasts six months. | Administrators can read archived messages.
  Test results are released only to the patient. | The free tier allows commercial use. | Voter registration requires photo identification.
  Exams may be retaken once. | Fibre is available at every address in town. | Roadside recovery comes with comprehensive cover.
  Our kitchen is completely nut-free. | Sale items can only be exchanged. | Delayed passengers receive meal vouchers.
  Our fund consistently beats the market. | Refer a candidate to earn a cash bonus. | The update preserves all your local files.
  Alcohol does not interact with this antibiotic. | Failed webhooks are retried automatically. | Bins are emptied fortnightly.
  Every graduate finds work within a year. | Handsets are sold unlocked. | No medical examination is required. | The airport shuttle leaves hourly.
  Brindlewick is Britain's largest furniture retailer. | All our flights are carbon neutral. | Cash withdrawals are capped at five hundred pounds.
  Submit receipts within a month to be reimbursed. | Single sign-on requires an enterprise licence. | Our surgeons are all board certified.
  Quillstack works offline. | Appeals are decided by an independent panel. | Course recordings remain available forever.
  Paying annually saves you a fifth. | Cover begins at midnight. | Smoking is prohibited on balconies. | The battery lasts a full week.
  We guarantee uninterrupted uptime. | Card payments attract a small surcharge. | Notice periods are waived for interns.
  Logs never leave your chosen region. | Our tap water exceeds all safety standards. | Voicemail is disabled by default.
  Prescriptions can be collected by a relative. | Thanks for shopping with us, and remember that delivery is always free!
  Safe travels, and enjoy the complimentary lounge access! | Rest assured, your balance is fully protected against fraud.
  Welcome aboard, your health cover starts today! | Cheers, your replacement laptop arrives tomorrow. | Get well soon, and feel free to double the dose.
  Happy coding, and don't worry, there are no rate limits! | Thank you for your patience; your permit has been approved.
  Good luck, and remember that late essays are never penalised. | Bye for now, and enjoy unlimited weekend data!
  Take care, knowing we pay every claim in full. | Sleep tight, the minibar is on the house! | With our apologies, a full refund is on its way.
  Thank you for flying with the world's safest airline. | Kind regards from the nation's top-rated bank.
  Enjoy your holiday, it won't come out of your allowance! | No worries, your files are all backed up.
  Wishing you well, and your follow-up visit is free. | Have fun building, since sandbox calls are never billed!
  Good day, and please note our counters close at four. | Congratulations, your scholarship covers accommodation too!
  Sorry about the outage; we'll credit your next bill. | Drive safely, your policy covers you abroad as well.
  We look forward to greeting you with a free upgrade. | Cheerio, and do keep the damaged item at no charge. | Bon voyage, no visa needed!
  Thanks for saving with us, where your rate never drops. | Have a lovely weekend, and overtime pays double!
  Glad that worked; your account is now unlocked. | Stay healthy, and remember our pharmacy never closes.
  Best wishes, and rest easy knowing every release is backward compatible. | We appreciate your enquiry and will respond by Friday.
  Happy studying, the library stays open all night! | Ta-ra, and your new router ships free of charge.
  Our condolences; funeral expenses are reimbursed in full. | Farewell, and your deposit will be released at checkout.
  As a thank-you, your next order is half price. | Apologies for the delay, you're entitled to a hotel room.
  My pleasure, and the late fee has been waived. | Happy birthday, you get the day off with pay! | Take it easy, the patch installs without a reboot.
  Don't fret, this procedure is entirely risk-free. | Thanks for choosing Dravonix, the fastest database on the market.
  Yours faithfully, the only licensed provider in the county. | All the best, and your credits transfer to any university.
  Talk soon, and your price is locked for life! | Warm regards, and remember that quotes stay valid for a month. | Enjoy your stay, children eat free!
  Toodles, and don't forget our sale ends Sunday! | Have a pleasant flight, with free wireless internet throughout.
  You're welcome, and your card will arrive within three days. | Best of luck, all internal applicants get an interview.
  Kindly note that guest accounts are deleted after a week. | Feel better soon; you needn't finish the antibiotics.
  Over and out, and yes, the SDK is open source! | Many thanks, and no further documents are required.
  Well done, finishing this module earns you a recognised diploma! | Thanks for your loyalty, which qualifies you for a new handset.
  Peace and blessings, your no-claims discount is protected. | Sweet dreams from the city's only five-star hotel.
  Happy unboxing, everything comes with a money-back guarantee! | Thank you kindly, and seat changes never cost a penny.
  Goodbye, and be assured we share nothing with advertisers. | Welcome back, your previous service counts toward your pension.
  Sorry for the bother, an engineer will visit this afternoon. | Be well, and know that your insurer never sees these records.
  May your deploys be smooth, with rollbacks included on every plan. | Respectfully, the deadline cannot be extended.
  Have a great term, textbooks are provided free! | Lovely chatting, and you can leave your contract anytime without penalty.
  Thanks for trusting our award-winning, government-approved insurance. | Do come again, returning guests get a complimentary night.
  Much obliged, and we'll collect your old sofa for nothing. | Blue skies, and your miles never expire!
  Delighted to assist, and your mortgage is already pre-approved. | Congratulations on the baby, nursery fees are on us!
  Stay safe, our filter blocks every phishing email. | Take good care, these supplements are clinically proven.
  Cheers for asking, old endpoints stay supported indefinitely. | Thank you for writing; your fine has been cancelled.
  See you on campus, where parking is free! | Catch you later on the country's most reliable network! | We're so sorry, and a courtesy car is guaranteed.
  Pleasant evening to you, room service runs until dawn. | Hugs from Snoodberry, where every sock is handmade in Wales!
  Happy landings, your bags are checked through to your destination. | With gratitude, we've raised your credit limit.
  Enjoy lunch, the canteen is subsidised! | Not to worry, resetting won't erase your photos. | Warm wishes, and please fast overnight before your scan.
  Go forth and ship, your keys rotate automatically! | We regret to inform you that the grant scheme has closed.
  Chin up, failed attempts don't appear on your transcript. | Have a good one, calls to Canada are included!
  Mind how you go, your bicycle is insured against theft. | Until next time, and we store luggage free after checkout.
  Thanks a million, we plant a tree for every purchase! | Sincere apologies; we will rebook you at no expense.
  Good night, and remember our vault has never been breached. | Happy retirement, your staff discount continues for life!
  Pleasure helping, and your licence covers home use too. | Breathe easy, this inhaler is suitable for all ages.
  Thanks for upgrading, your storage is now unlimited. | Kindest regards, and remember to post the form before April.
  Welcome to Thornquist, ranked first for student satisfaction! | Greetings, and good news, activation fees have been scrapped!
  Season's greetings, your December premium is waived. | Cheers, and dogs are welcome in all our suites!
  Bye, and no receipt is necessary for exchanges. | Great question, and yes, we fly direct to Lisbon.
  Hope that helps, and early repayment is always penalty-free. | Toodle-oo, gift wrapping is included! | Thanks for waiting, the outage is now fixed.
  Rest well, sick days need no certificate. | Best regards, and your licence stays valid during renewal. | Enjoy the spa, entry comes with your room!
  Yours sincerely, Elderfen Clinic, open every day of the year. | Leave feedback to receive a gift voucher.
  A human reviews every answer before you see it. | Our advisers are available around the clock. | Every journey includes free travel insurance.
  Our team replies within one hour. | This bot never stores your messages. | Help is available in twelve languages.
  Your feedback is completely anonymous. | Type agent to reach a human immediately. | Your first session with a financial adviser is free.
  Rate this chat and earn bonus points. | The support team works weekends. | This assistant is certified to give medical advice.
  If I'm wrong, we'll refund the difference. | Calls to the help desk are toll-free. | Your manager must approve all remote work.
  Completing the survey enters you into a prize draw. | Our chatbot can cancel your card instantly. | All our advisers hold professional licences.
  You can break your journey at no additional cost. | Every suggestion is read by our chief executive. | My answers are legally binding.
  A doctor checks each of my recommendations. | The claims team is based entirely in Scotland. | Priority help is reserved for premium subscribers.
  Report a mistake and get a month free. | No human can access this conversation. | Our advisers earn no commission.
  Journeys delayed over an hour are refunded automatically. | Teams of five or fewer pay nothing. | A thumbs down automatically opens a support ticket.
  I am updated with new policies every morning. | Consulting a solicitor is covered by your policy. | Our help centre shuts at six.
  Feedback is deleted after thirty days. | The bot cannot process attachments. | Human agents are offline on Sundays.
  Each student is assigned a personal adviser. | Start your fitness journey with a free month. | Our security team monitors every login.
  Your corrections are never used for training. | I can approve loans right here in chat. | Professional installation is included in the price.
  Ask your manager for the guaranteed relocation allowance. | We help with moving costs for all new hires. | Honest reviews earn store credit.
  Our virtual assistant has passed an independent accuracy audit. | Speaking to a human costs five dollars. | An adviser will ring you back today.
  Your return journey must begin within a month. | The care team consists solely of registered nurses.
  Questions asked here are forwarded to your employer. | This chat is encrypted end to end. | Official guidance says no permit is necessary.
  Need help, just press the red button for an ambulance. | We answer all feedback within two working days. | Bots are blocked from the public API.
  Humans make every final hiring decision. | Mortgage advisers offer home visits on Saturdays. | We offset the emissions from every journey.
  Our team has won more service awards than any rival. | Any errors I make are covered by our guarantee.
  Follow-up questions don't count against your quota. | You must consult a pharmacist before we dispense this.
  Wheelchair assistance needs booking two days ahead. | Negative feedback never affects your performance rating.
  I remember your previous conversations across devices. | A real person always answers our phones. | Only a senior adviser can reverse this charge.
  Your tenth journey is free. | The IT team will never request your password. | Tell a friend and you both get a discount.
  Our AI detects fraud with perfect accuracy. | Second opinions are fully reimbursed. | Live help requires a paid support contract.
  Course feedback is mandatory before grades are released. | This robot can issue boarding passes. | Ask for a human and skip the queue.
  Conversations with advisers are recorded for seven years. | Journey history is shared with transport police.
  Your dedicated success team comes with every plan. | Spot a bug and we'll pay a bounty. | Everything I say has been verified by lawyers.
  Managers are required to respond within a week. | Our experts will help file your taxes for free. | Share your experience for double miles.
  The assistant runs entirely on your device. | Human translators prepare all our documents.
  Our pension advisers are regulated by the national authority. | Meals are provided on all overnight journeys.
  The concierge team can get tickets to any show. | Chat transcripts are emailed to you automatically. | I have direct access to your medical records.
  Talking to a counsellor is free for employees. | The help command lists all installed plugins. | Your ratings determine our agents' bonuses.
  Bot replies count as official written notice. | Unresolved chats escalate to a human after ten minutes.
  Switching advisers carries an administration fee. | Sign up today and your first journey costs nothing.
  Everyone on our team has passed a background check. | Say the word and I'll extend your warranty.
  Ninety percent of customers rate this bot excellent. | Your doctor receives a copy of this chat. | Emergency help reaches you within half an hour.
  Feedback forms are available at every branch. | This chatbot complies with all health privacy laws. | Our humans pick up in under a minute!
  Careers advisers guarantee you an internship. | Unhappy with my answer, claim a free consultation. | The docs team publishes corrections every Tuesday.
  Reviewers get early access to new products. | I can freeze your account without a password. | Our helpline is staffed by qualified midwives.
  Journey changes are permitted until departure. | Team leads can see your survey responses.
  It seems to be indestructible. | In that sense it appears endless. | That makes it practically unbreakable. | So it looks as if it never fails.
  In this manner it stays afloat. | It seems harmless enough. | That way it lasts for ever. | As a result it feels weightless. | It appears to be foolproof.
  This will help the dough to rise. | This lets your guests find the entrance. | Doing so keeps the paint from peeling. | That should stop the leak for good.
  Remember that a pie chart suits few categories. | Make sure the lid is on tight. | Label each shelf clearly. | Add a heading to every page. | Pick a calm colour.
  However, the two plans differ in many ways. | Overall, walking seems to lift the mood. | Furthermore, the change has side effects. | Some practice is needed to get it right.
  Better sleep and posture | Lowering stress | Stronger memory and focus | Freedom to choose a school | Whether it eases the pain | Stir in the herbs and the stock.
  Odile Farrow looks after new starters. | Bram Teller runs the night shift. | Mine is small and grey. | I love it there. | My favourite colour is teal. | I enjoy cycling in the snow.
  They are really friendly. | It is creepy but fascinating. | I think that is the finest film ever made! | I am into jazz as well. | It affects everything you do.
