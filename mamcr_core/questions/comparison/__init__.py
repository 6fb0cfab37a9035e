"""How do two audits differ?"""
