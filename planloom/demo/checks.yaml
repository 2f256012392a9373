# Conversations with the demo's tenant `harbour`, for `planloom check`.
conversations:
  - name: One job goes to one member
    agent: studio
    turns:
      - say: Translate "Fresh bread every morning" into French.
        expect: {route: single, member: translator, stage: none}

  - name: A price question starts nothing
    agent: desk
    turns:
      - say: How much does registration cost?
        expect: {route: answer, offer: false, reply_has: "300"}

  - name: Someone who is lost is offered a plan
    agent: desk
    turns:
      - say: I have to add a second director and I'm lost. Can you walk me through it?
        expect: {route: answer, offer: true}

  - name: A registration
    agent: desk
    turns:
      - say: I'd like to register my company now.
        expect: {storyline: register, step: founder, ticks: []}
      - say: I'm Ada Byron
        expect: {ticks: {name: Ada Byron}, reply_lacks: full name}
      - say: The one in my passport is C01X00T47
        expect: {ticks: [name], reply_lacks: outside}
      - form: {email: ada@example.com}
        expect: {step: company}
      - say: It's called Fern Ltd, with 25,000 euros of capital
        expect:
          step: papers
          ticks: {name: Ada Byron, email: ada@example.com, company_name: Fern Ltd, capital: 25000}
