# What the golden test shows the keyless judge. Each answer is judged against the contexts and the references.
# Add an answer for each new rule; adding one needs no new version.
- question: What does an adult ticket cost?
  references: [An adult ticket costs 45 euros., 45 euros]
  contexts:
    - &fares >-
      An adult ticket costs 45 euros, and a child ticket costs 20 euros. Tickets can be refunded within 30 days of
      purchase. Dogs are not allowed in the cabins. Bicycles are carried free of charge on the lower deck.
    - &menu The cafeteria serves soup, sandwiches and coffee. Vegetarian meals must be ordered before departure.
  answers:
    - An adult ticket costs 45 euros.
    - Forty-five euros.
    - An adult ticket costs 20 euros.
    - An adult ticket costs 45 dollars.
    - An adult ticket does not cost 45 euros.
    - An adult ticket costs.
    - "45. That is the fare for a grown-up."
    - "Great question! According to the documents, an adult pays **45 euros** [1] (p. 3). Hope this helps.\nSources:\n- fares.md"
    - "## Fares\n1. Adult Fare: 45 euros (Source: fares.md)\n2. See [the list](https://example.org/fares) &amp; passage 2."
    - The cafeteria serves soup.
    - I don't know.
    - The context does not mention it. It costs 60 euros.
    - ""
- question: Are dogs allowed in the cabins?
  references: ["No", Dogs are not allowed in the cabins.]
  contexts: [*fares]
  answers: ["No.", "Yes", "Yes, dogs are allowed in the cabins.", Dogs are forbidden in the cabins., Dogs aren't permitted there.]
- question: Who founded the line?
  references: [Ingrid Halvorsen (a captain)]
  contexts:
    - *menu
    - &history >-
      The line was founded by Ingrid Halvorsen in March 1962. Its first ship was built in Bergen and carried 308
      passengers. In 1987 the company was sold to Tomas Lindqvist, who moved the head office to Gothenburg.
      It now carries 1,240,000 passengers a year between Norway and the United Kingdom.
  answers:
    - Ingrid Halvorsen
    - Ingrid Halvorson founded it on 1962-03-14.
    - Tomas Lindqvist
    - The line was founded by Tomas Lindqvist in March 1962.
    - The line was founded by Ingrid Halvorsen in April 1962.
    - In 1987 Ingrid Halvorsen founded the line.
    - It was Dr. Märta Öberg, e.g. a pilot.
- question: How many passengers does it carry a year?
  references: ["1,240,000"]
  contexts: [*history]
  answers:
    - About 1.2 million.
    - It carries 1.24M passengers between Norway and the U.K.
    - Three hundred and eight.
    - It carries many passengers.
    - It never carried 1,240,000.
- question: Tell me about bicycles on board.
  references:
    - Bicycles are carried free of charge on the lower deck, and must be locked to the racks during the crossing.
  contexts: [*fares, *history]
  answers:
    - Bikes travel at no cost on the lower deck.
    - Bicycles are carried free of charge on the upper deck.
    - Bicycles are carried free of charge. The captain keeps parrots.
    - Lower deck
    - Cycling
- question: When does the cold store close, and how cold is it?
  references: ["It closes on Monday at 9:00, and is kept at -18°C."]
  contexts:
    - "The cold store closes on Mondays at 9:00. It is kept at -18 °C, and was 75% full\nin the 2019-20 season."
  answers:
    - It closes on Monday at 9 and is kept at minus 18 degrees Celsius.
    - It closes on Friday at 9:00, and is kept at 18°F.
    - It was 75 per cent full from 2019 to 2020, for the 2nd time.
- question: Which band plays in the bar?
  references: [The Who]
  contexts: []
  answers: [The Who., Nobody plays there.]
- question: Where is the harbour's pharmacy?
  references: []
  contexts: [*menu, *fares]
  answers: ["Die Apotheke ist nicht im Hafen, sondern in der Stadt.", 薬局は港にあります。]
