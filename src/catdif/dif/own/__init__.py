"""Users' own methods: a Python or R file that defines test(log, pool), run in a process of its own."""
