# The look of this study's HTML, PDF, slides and Word files. Every line is optional.
# client: The client's name
# author: Your firm's name
# footer: Confidential
# colors: ["#0b6aa2", "#d55e00"]  # the main colour, then the accent
# logo: logo.png                  # PNG or JPEG, relative to this file
# template: house.potx            # your own PowerPoint template
# word_template: house.dotx       # your own Word template
