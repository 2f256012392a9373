# The demo's tenants. `planloom demo` adds the endpoint named `demo`.
tenants:
  - slug: harbour
    tier: pro
    features: {dynamic_planner: true}
    regions: [local]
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
