"""From outcomes to bugs: is a result wrong, is its bug known, and why does it happen?"""
