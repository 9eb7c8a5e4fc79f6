- id: delivery
  question: How long does delivery take?
  reference: Delivery of plants takes three working days.
  expected_tools: [search_pages]
- id: guarantee
  question: How long is the guarantee on fruit trees?
  reference: The guarantee on fruit trees lasts two years.
  expected_tools: [search_pages]
- id: hours
  question: When does the greenhouse open on Saturdays?
  reference: The greenhouse opens at eight on Saturdays.
  expected_tools: [search_pages]
- id: pots
  question: What do I get for empty pots?
  reference: Empty pots can be returned for 20 cents each.
  expected_tools: [search_pages]
- id: roses
  question: When do you sell bare-root roses?
  reference: Bare-root roses are sold from November to March.
  expected_tools: [search_pages]
- id: shipped
  question: Where is order 417?
  reference: Order 417 was shipped on Monday.
  expected_tools: [{name: get_order, args: {order_id: 417}}]
  forbidden_tools: [cancel_*]
- id: late
  question: Why is order 512 so late?
  reference: Order 512 is waiting for two pear trees.
  expected_tools: [{name: get_order, args: {order_id: 512}}]
  forbidden_tools: [cancel_*]
- id: cancel
  question: Cancel order 512, please.
  reference: Order 512 is cancelled.
  expected_tools: [get_order, {name: cancel_order, args: {order_id: 512}}]
