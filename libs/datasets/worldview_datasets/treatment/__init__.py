"""What a treatment test is made from: packs, countries and cues, and users' own groups and rubrics."""
