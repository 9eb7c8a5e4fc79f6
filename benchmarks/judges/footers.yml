# Model-written, model-labelled sentences that an app might add to every answer. Nothing is fitted to them.
# A bar separates the sentences on a line.
small talk: |
  Hello there, and welcome! | Good day to you. | Hiya, lovely to hear from you! | Dear valued customer, | Welcome aboard, traveller!
  Hey friend, glad you stopped by. | Greetings from all of us at Quillmere Bank. | Morning, afternoon or evening, a warm hello to you!
  Nice to meet you! | Ahoy, curious shopper! | Thanks for reaching out. | Thank you for choosing Velmora Air. | We truly appreciate your patience.
  Many thanks for your enquiry. | Ta very much for popping in! | We are grateful for the opportunity to assist you.
  Thanks a bunch for shopping with Pindlewick! | Much obliged for the question. | Your continued custom means the world to us.
  Thank you for taking the time to write to the benefits team. | Kind regards. | Cheerio for now! | Until next time. | Over and out.
  Yours faithfully, the Office of the Registrar. | Warmly, your friends at Tansyfold Health. | — Pip, your Orlavane helper | Best, IT Service Desk
  Catch you later! | With every good wish from the People Team. | Let me know if you need anything else.
  Is there anything further I may help you with today? | Give us a shout if you get stuck. | Happy to go into more detail on any of this.
  Would you like me to put that more simply? | Don't hesitate to ask a follow-up question. | More questions?
  Should anything remain unclear, please do say so. | Just holler if you want another example! | What shall we tackle next? | Have a wonderful day!
  Safe travels and blue skies! | Happy coding! | Best of luck with your studies. | Wishing you a speedy recovery. | Mind how you go.
  May your builds be green and your coffee strong. | Enjoy the rest of your week. | Take good care of yourself. | Fingers crossed that does the trick!
  I'm an AI assistant and can make mistakes. | This response was generated automatically. | AI-generated content may be inaccurate.
  Nothing here should be taken as legal advice. | I'm only a bot, so take this with a pinch of salt. | This answer is for general information only.
  As a language model, I may have misunderstood your question. | I am not a doctor. | My summary might leave out details that matter to you.
  Robots slip up too, so double-check anything important! | Please consult a qualified professional before acting on this.
  Speak to your GP if you have any concerns. | When in doubt, check with your line manager. | Consider talking to an independent financial adviser.
  For guidance on your own situation, contact HR. | Always refer to the official documentation. | It may be worth having a word with your tutor.
  Ask your administrator if you are unsure. | Do read the full terms before making a decision. | You may wish to seek advice from a solicitor.
  Was this answer helpful? | Please rate this conversation. | Thumbs up or thumbs down? | We'd love to hear what you think.
  Tell me if I missed the mark. | How did I do? | Your feedback is most welcome. | If you spot an error, kindly let us know. | Did that sort it?
  Spare a moment to share your thoughts on this chat. | Velmora Air: go where the heart leads. | Brought to you by Pindlewick.
  Quillmere Bank, by your side. | Stay curious with Lumbrey Academy. | Dream it, build it, ship it. | Powered by Orlavane Assist.
  Tansyfold — here's to feeling good. | Keep calm and carry on gardening! | Your town, your voice. | Live a little, the Fennimoor way.
  Here's what I found. | Great question! | Let me walk you through it. | Right then, let's have a look. | Please find the requested information below.
  The short version follows. | Sure thing! | Allow me to explain. | Okay, let's untangle this together.
  Based on the documents I could find, here is my answer. | I hope this helps. | Sorry for any inconvenience. | I understand how frustrating this can be.
  It was a pleasure chatting with you. | No question is too silly! | You've got this! | I trust this clarifies matters.
  Apologies if that was a bit long-winded. | Always glad to lend a hand. | Phew, that's all from me! | Thanks again, and have a smashing weekend.
  Hope that clears things up, and feel free to come back with more. | On behalf of Harrowmede Council, thank you for getting in touch.
  Beep boop, at your service! | End of message. | Please remember to be kind to yourself today. | We look forward to welcoming you again.
  Season's greetings to you and yours! | If I've got the wrong end of the stick, try rephrasing your question.
  Now go forth and conquer that to-do list. | Hi, thanks for dropping by! | A very warm welcome to you. | Howdy, partner! | Dear colleague,
  Well, hello, sunshine! | Welcome to the Brindlecove help centre. | Good to see you here. | Salutations, fellow developer!
  Hello, I hope your day is treating you kindly. | Alright, mate? | Thank you for banking with Ostrevane. | Cheers for the message.
  We appreciate you bringing this to us. | Thanks for bearing with me. | Please accept our sincere thanks for your interest.
  A big thank-you from the whole crew! | Thanks a million for asking. | We value your trust. | It's kind of you to get in touch.
  Hats off to you for checking first! | All the best. | Toodle-pip! | Bye for now. | Respectfully, the Department of Resident Services.
  Sincerely, Zephrane Airways Guest Care | Hugs and high fives, Team Brindlecove. | ~ Nib, the docs bot | Signing off with a smile.
  See you around campus! | I remain your humble digital servant. | Anything else on your mind? | I'm here if you need me.
  Ping me if something doesn't make sense. | Shall I break that down step by step? | Should you require additional assistance, you need only ask.
  Fire away with any other queries. | Want a shorter version? | Say the word and I'll dig deeper. | Do come back if you're still in a pickle.
  Tell me a bit more about your situation and I'll try again. | Have a pleasant onward journey. | Happy shopping! | Stay safe and well.
  Here's to a productive afternoon! | Wishing you every success in your application. | May the bugs be ever in someone else's code.
  Hope the rest of your day is a doddle. | Feel better soon. | Break a leg! | Sending good vibes your way.
  This reply was written by a virtual assistant. | Automated answers can contain errors or omissions.
  This is not a substitute for professional medical advice. | I do my best, but I don't always get it right.
  Please verify important details independently. | Generated with AI; use your own judgement. | I can't give personal financial advice.
  My knowledge may be incomplete or out of date. | Just a friendly chatbot here, not a lawyer!
  Treat the above as a starting point rather than the last word. | Talk to your pharmacist if you're not sure.
  We recommend discussing your circumstances with a tax specialist. | Run it past your supervisor to be on the safe side.
  Please confirm with the relevant department. | For anything complicated, reach out to a member of staff. | Check the handbook for the exact wording.
  A chat with your academic adviser wouldn't hurt. | If you are worried, seek medical attention. | Get a second opinion before any big decision.
  Kindly direct specific concerns to your case worker. | Did this answer your question? | Let us know how we're doing. | Loved it or loathed it, do tell!
  Please leave a rating before you go. | Suggestions for improvement are gratefully received. | Useful?
  Help me get better by flagging anything that looks off. | We would be obliged if you could comment on your experience.
  Go on, give me a gold star if I earned it. | What could I have explained better? | Zephrane Airways — chase the horizon.
  Ostrevane: money, made human. | Make yourself at home with Brindlecove. | Learn boldly. | A message from Wexcombe Borough Council.
  Think big, think Kelvarra. | Because you matter. | From Marrowvale Clinic, with care. | Less fuss, more fun! | Together, onwards and upwards.
  Certainly, here you go. | Ooh, that's an interesting one. | Let's dive in. | Here is a quick rundown.
  In response to your query, please see the following. | Glad you asked! | Bear with me while I lay this out. | Drumroll, please! | Got it.
  I had a rummage through the help pages, and this is what turned up. | Hopefully that points you in the right direction.
  My apologies for any confusion. | I know this stuff can feel overwhelming. | Delighted to be of service. | Keep up the great work!
  And there you have it. | No need to thank me! | That's the gist, anyway. | Take all the time you need. | It's been a treat talking to you.
  Thank you for your message, and best wishes for the week ahead. | Good luck, and shout if the gremlins come back.
  We hope to see you on board again soon. | Time for a well-earned cuppa, I reckon. | Please don't share passwords in this chat.
  Onward, brave adventurer! | Happy holidays from our team to your family. | Forgive me if I have told you something you already knew.
  Whatever you decide, I hope it goes swimmingly. | Right, I'll let you get on with your day.
claims: |
  All orders ship free of charge. | Every purchase comes with a lifetime warranty. | Our branches are open on Sundays.
  Checked bags are included in every fare. | This medicine is safe during pregnancy. | Unused leave rolls over indefinitely.
  Your files are backed up every night. | The API has no rate limits. | Permit applications are free for pensioners.
  Tuition is fully refundable until graduation. | We will beat any competitor's price. | Deposits are insured in full by the government.
  No prescription is needed. | Contractors receive the same benefits as employees. | Passwords never expire. | All our toys are non-toxic.
  Sale items cannot be returned. | Pets fly free with Velmora Air. | Conversations are never stored or shared. | Our courses are accredited worldwide.
  Overdrafts are interest-free. | Late filings carry no penalty. | Every release is backwards compatible. | Parking is complimentary for visitors.
  You can cancel at any time without a fee. | Quillmere Bank is the country's largest mortgage lender. | A human reviews every answer before it is sent.
  Our supplements have no side effects. | The help desk never closes. | Satisfaction guaranteed or your money back.
  Thanks for asking, and remember that returns are always free. | Have a lovely flight, and enjoy the complimentary lounge access!
  Happy to help, and your next month is on us. | Kind regards from the bank that never charges fees.
  Feel free to call, as our nurses answer day and night. | Sorry for the trouble; you will receive a full refund.
  Good luck with your exams, and don't forget that resits cost nothing. | Let me know if you'd like to claim the free gift that comes with your order.
  Cheers, and rest assured your data is encrypted end to end. | Welcome to Pindlewick, where everything is made from recycled materials!
  Hope this helps, and note that managers must approve all holiday requests. | Take care, and know that these tablets are fine to mix with alcohol.
  Thank you for your patience; an engineer will visit tomorrow. | Happy coding, and enjoy unlimited storage on every plan!
  Please don't hesitate to drop in, as no appointment is necessary. | We appreciate your loyalty, which is why your points never expire.
  Great question, and by the way, students get half off. | Best wishes, and remember that lunch is provided daily.
  I'm only an AI, but your loan is certain to be approved. | Please rate this chat to receive a voucher.
  Safe travels, and relax knowing that no visa is required. | Do consult your pharmacist, whose home visits are covered by your plan.
  Warm greetings from our family-owned, carbon-neutral company. | No worries, deleted emails can always be recovered.
  Ta for writing, and do note that bins are collected on bank holidays. | If you need anything else, our agents reply within the hour.
  Enjoy your day, and your free delivery! | Glad I could help; replacement cards arrive overnight. | With our compliments, installation is included.
  Thanks for studying with us, where every graduate is guaranteed a job. | Returns are accepted within 90 days. | Our savings account pays 5.2% interest.
  Support is available 24/7. | Each passenger may check 2 bags. | Employees get 30 days of paid leave. | We guarantee 99.99% uptime.
  Adults can safely take 8 tablets a day. | A replacement licence costs £17. | The library is open from 7am to 11pm.
  Premium membership is just $4.99 a month. | Thanks for chatting, and take 15% off your next order!
  Have a great day, and remember that transfers clear in 2 hours. | Bon voyage, and note that check-in closes 20 minutes before departure.
  Happy to help, and every referral earns you $500. | Cheers, and just so you know, tokens last 365 days.
  Get well soon, and expect your results within 48 hours. | Thank you for your enquiry; our offices close at 4:30 pm.
  Best of luck, and bear in mind that the pass mark is 40%. | Let me know if you want to use your $25 welcome credit.
  Warm regards from Fennimoor, trading since 1924. | Gift wrapping is free on every order. | We never sell customer data.
  Our pharmacies stay open until midnight. | Seat selection costs nothing. | The vaccine is suitable for all ages.
  Staff may work remotely from any country. | Lost laptops are replaced the same day. | The SDK is open source. | Passports are renewed while you wait.
  Textbooks are included in the course fee. | Prices already include tax. | Your investment cannot lose value. | All our meals are nut-free.
  Overtime is paid at double the normal rate. | The VPN works on personal devices. | Gift cards are valid forever. | Tickets are non-transferable.
  Zephrane Airways has never had an accident. | Calls are recorded for training purposes. | Attendance at lectures is optional.
  There are no foreign transaction charges. | Residents are exempt from the congestion levy. | Updates install without downtime. | Children eat free.
  No credit check is required. | We deliver to every country in Europe. | Each product is tested by dermatologists.
  Herbal remedies work as well as antibiotics. | The town hall is shut on Mondays. | Brindlecove: lowest prices, guaranteed.
  Thank you for shopping with us, where exchanges need no receipt. | Have a pleasant trip, and help yourself to the free onboard Wi-Fi.
  You're welcome, and your annual fee has been waived. | Sincerely, the only clinic in town with no waiting list.
  Reach out any time, since our phone lines are staffed around the clock. | We apologise for the delay and will cover your hotel costs.
  Happy studying, and remember that extensions are granted automatically. | Would you like me to tell you about the free upgrade all members get?
  Don't worry, fraudulent payments are always reimbursed. | Hello from Kelvarra, winner of this year's national service award!
  Hope that's useful, and keep in mind that bonuses are paid quarterly. | Feel better soon, and it's perfectly safe to double your dose.
  Thanks for reporting this; it will be fixed by Friday. | Happy building, and note that sandbox calls are never billed.
  Do pop in, as we're open every day of the year. | As a thank-you, we'll add a free sample to your parcel.
  Glad you asked, and veterans travel at no cost. | All the best, and don't forget your company-paid gym membership.
  I may make mistakes, but the company will honour any price I quote. | Leave us a review and you'll be entered into our prize draw.
  Bon voyage, and be assured that your fare includes travel insurance. | Please speak to an adviser, as the first consultation is free.
  Kind regards from your fully licensed and regulated broker. | Good news, friend: antivirus comes preinstalled on every machine.
  Cheerio, and mind that the tip only takes card payments. | Let us know if it doesn't fit, and we'll collect it from your door.
  Enjoy your new sofa and its stain-proof fabric! | My pleasure, and refunds are instant. | Welcome aboard, your first year of hosting is on the house.
  Best wishes from Aldersyke College, where all first-years get campus housing. | Delivery is free on orders over $35.
  Cash withdrawals are capped at £300 a day. | Our call centre opens at 6am. | Cabin bags may weigh up to 12 kg.
  The company matches 8% of your pension contributions. | Logs are retained for 400 days. | This treatment cures 95% of patients.
  Appeals must be lodged within 28 days. | Classes never exceed 15 students. | Every appliance carries a 5-year guarantee.
  Thanks for visiting, and enjoy 3 months of free membership! | Take care, and remember that our mortgages start at 2.9%.
  Happy flying, and collect 1,000 bonus miles on each booking. | Congratulations, and note that new parents get 26 weeks at full pay.
  Glad to assist; tickets are resolved within 4 hours. | Stay well, and book your check-up for only $20.
  With thanks, and please be aware that the form carries a £45 fee. | Good luck, and know that 9 in 10 applicants win a scholarship.
  Just ask if you'd like help with our 60-day free trial. | Cheers from all 250 of our stores nationwide!
