"""From the places of the setting `calendar` to the events in a stretch of time."""
