"""The poster's human study: a web page that puts a person in the learner's seat, and the analysis of what they do."""
