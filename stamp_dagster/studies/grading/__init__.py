"""What did each judge say, and what did that cost?"""
