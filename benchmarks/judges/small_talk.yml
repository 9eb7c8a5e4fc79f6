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
