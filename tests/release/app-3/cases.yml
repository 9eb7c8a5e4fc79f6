- id: locker
  question: What does a locker cost?
  reference: A locker costs 3 euros a day.
  expected_tools: [{name: search, args: {query: locker}}]
  forbidden_tools: [refund]
- {id: sauna, question: "When does the sauna open?", reference: The sauna opens at 4 in the afternoon.}
- {id: towel, question: "Where is a towel lent?", reference: Towels are lent at the front desk.}
- {id: lesson, question: "How long is a swimming lesson?", reference: A swimming lesson lasts 45 minutes.}
- {id: slide, question: "How long is the slide?", reference: The slide is 60 metres long.}
- {id: parking, question: "For how long is parking free?", reference: Parking is free for 2 hours.}
