cold_sources += files('choose.c', 'contest.c', 'links.c', 'search.c', 'stage.c', 'survey.c', 'units.c')
