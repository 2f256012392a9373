# The demo's tenants. `planloom demo` adds the endpoint named `demo`.
tenants:
  - slug: harbour
    tier: pro
    features: {dynamic_planner: true}
    regions: [local]
    private_hosts: ["127.0.0.1"]
    models: {chat: demo, quick: demo, planning: demo}
    agents:
      - slug: studio
        kind: team
        title: Launch studio
        remit: Help small businesses name, describe and announce what they sell.
        description: A team that names, describes and translates. Ask for one thing, or for several at once.
        starters:
          - Suggest names for a bicycle repair shop, write a slogan for the best one, and translate the slogan into German.
          - Write a short announcement for our new oat milk, and list the risks of launching it in winter.
          - Translate "Fresh bread every morning" into French.
        settings: {max_tokens: 300}
        members:
          - name: namer
            skills: ["Suggests names for products, shops and companies"]
            instructions: Give three names as a short list, with the best one first. Add nothing else.
          - name: copywriter
            skills: ["Writes slogans, announcements, product descriptions and emails"]
            instructions: Write only the text that is asked for, in at most 50 words.
          - name: translator
            skills: [Translates text into another language]
            instructions: Give only the translation.
          - name: analyst
            skills: ["Lists risks, pros and cons, and likely customers"]
            instructions: Answer with at most three short bullet points.

      - slug: bakery
        kind: team
        title: Bakery stock
        remit: Help a bakery check and order its ingredients.
        description: Its buyer uses a real tool, and asks you before it places an order.
        starters:
          - Order 20 bags of flour.
          - How much sugar do we have?
        settings: {max_tokens: 80, max_tool_rounds: 1}
        members:
          - name: storekeeper
            skills: [Says how much of an ingredient is in stock]
            instructions: Answer in one sentence, from the tool's result.
            tools: [{url: "http://127.0.0.1/demo-tools", only: [check_stock], idempotent: [check_stock]}]
          - name: buyer
            skills: [Orders more of an ingredient]
            instructions: Answer in one sentence, from the tool's result.
            tools: [{url: "http://127.0.0.1/demo-tools", only: [order_stock], approval: user}]

      - slug: desk
        kind: guide
        title: Company formation desk
        remit: Help people form a limited company, with its name, directors, papers, fees and registration.
        description: Ask a question, register a company, or say that you are lost and be offered a plan.
        starters:
          - How much does registration cost?
          - I'd like to register my company now.
          - I have to add a second director and I'm lost. Can you walk me through it?
        settings: {max_tokens: 120, max_steps: 6}
        knowledge:
          - title: Fees
            text: Registration costs 300 euros and takes 5 working days. A registered office at our address costs 20 euros a month.
          - title: Opening hours
            text: The desk is open Monday to Friday from 9:00 to 17:00.
          - title: Directors
            text: Every director must be an adult, and must show a passport and a proof of address.
        storylines:
          - slug: register
            start: The customer wants to register a new company now.
            title: Register a company
            steps:
              - id: founder
                title: About you
                instructions: Ask who is founding the company.
                checklist:
                  - {id: name, label: Your full name}
                  - {id: email, label: Email address, type: email}
              - id: company
                title: The company
                needs: [founder]
                instructions: Ask about the company.
                checklist:
                  - {id: company_name, label: Company name}
                  - {id: capital, label: Share capital in euros, type: number}
              - id: papers
                title: Identity papers
                needs: [company]
                expandable: true
                instructions: Collect the director's passport details and proof of address.
                checklist:
                  - {id: passport, label: Passport number}
                  - {id: proof, label: Proof of address, type: file, optional: true}

      - slug: analyst
        kind: notebook
        title: Data analyst
        description: Works in this project's notebook. Switch Plan on to review the steps before anything runs.
        starters:
          - What are the average rentals in each season? Show a chart.
        settings: {max_tokens: 250, max_steps: 5}

  - slug: meadow
    tier: free
    models: {chat: demo, quick: demo, planning: demo}
    agents:
      - slug: trips
        kind: team
        title: Trip desk
        remit: Help people prepare a short trip.
        description: A team whose results are written up as one answer.
        starters:
          - I have a weekend in Lisbon. What should I see, what should I eat, and what should I pack?
          - Which dishes should I try in Naples?
        settings:
          max_tokens: 350
          composition_prompt: Write a friendly trip note of at most 120 words that covers every result.
        members:
          - name: sights
            skills: [Recommends places to see and things to do]
            instructions: Name three places, with a few words on each.
          - name: food
            skills: [Recommends local dishes and drinks]
            instructions: Name three dishes, with a few words on each.
          - name: packing
            skills: [Says what to pack]
            instructions: List five things to pack, without explanations.

      - slug: claims
        kind: guide
        title: Furniture claims
        remit: Help customers of a furniture shop with deliveries, returns and damage claims.
        description: Answers from the shop's own terms, and takes you through a damage claim.
        starters:
          - My new table arrived with a cracked leg.
          - How long do I have to return a sofa?
        settings: {max_tokens: 120}
        knowledge:
          - title: Delivery and returns
            text: |
              Delivery costs 25 euros, and is free for orders over 400 euros.

              You can return unused furniture within 30 days of delivery.

              Damage must be reported within 14 days of delivery. We then repair or replace the item, or refund it.
        storylines:
          - slug: damage-claim
            start: The customer reports that furniture arrived damaged or broken.
            title: Damage claim
            steps:
              - id: order
                title: Your order
                instructions: Say that you are sorry, and ask for the order's details.
                checklist:
                  - {id: order_number, label: Order number}
                  - {id: delivered, label: Delivery date, type: date}
              - id: damage
                title: The damage
                needs: [order]
                when: {item: delivered, within_days: 14}
                instructions: Ask what is damaged. A photo can be added in the form.
                checklist:
                  - {id: damage, label: What is damaged}
                  - {id: photo, label: Photo, type: file, optional: true}
              - id: remedy
                title: Your choice
                needs: [damage]
                instructions: Ask whether they would like a repair, a replacement or a refund.
                checklist:
                  - {id: remedy, label: Remedy, type: choice, options: [repair, replacement, refund]}
                  - {id: email, label: Email address, type: email}
              - id: late
                title: Reported late
                needs: [order]
                when: {item: delivered, older_than_days: 14}
                instructions: Say kindly that damage must be reported within 14 days of delivery, so this claim is too late.
