"""One file for each claim: ``test_lemma_1.py`` holds ``lemma-1``. A new file is a new claim."""
