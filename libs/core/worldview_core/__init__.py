"""The domain types, errors and limits that every service shares."""
