"""Three paragraphs to measure a loss on. They were written for this course, so GPT-2 never
saw them: a story, an explanation and a news report, of about 130 tokens each.
"""

TEXTS = (
    "The old ferry left the harbor at six in the morning, as it had done for thirty years. There "
    "were only four people on board that day: the captain, his daughter, a doctor and a man with "
    "a box of chickens. The doctor was going to the island to see a sick child. Halfway across "
    "the bay, the engine made a loud noise and stopped. The captain went below to look at the "
    "engine, while his daughter tried to call the harbor on the radio. Nobody answered. The man "
    "with the chickens opened his bag, took out a set of tools and asked the captain if he could "
    "help. An hour later, the ferry reached the island.",
    "Bread is made from flour, water, salt and yeast. When the flour is mixed with water, the "
    "proteins in the flour join together and form a kind of net. The yeast feeds on sugar in the "
    "dough and gives off a gas, which is trapped in the net. This is why the dough rises. The "
    "process is faster in a warm room than in a cold one, but many bakers prefer to let the dough "
    "rise slowly, because the bread then has more flavor. In the oven, the gas expands and the "
    "yeast dies. The outside of the loaf dries out and turns brown, while the inside of the loaf "
    "stays soft and full of small holes.",
    "The city council voted on Tuesday to build a new library on the site of the old bus station. "
    "The project is expected to cost twelve million dollars and to take about three years. "
    "Supporters of the plan said that the current library is too small and that its roof leaks "
    "every time it rains. Opponents argued that the money would be better spent on roads and "
    "schools. The mayor, who voted for the plan, told reporters after the meeting that the new "
    "library would be open seven days a week. Work on the site will begin in the spring, and the "
    "council will hold a public meeting next month to discuss the design of the building.",
)
