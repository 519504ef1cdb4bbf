<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0"><channel><title>Jobs: nurse</title><link>https://jobs.example/</link><description>Latest vacancies</description>
<item>
  <title>Staff Nurse</title><link>https://jobs.example/job/501</link><guid isPermaLink="false">job-501</guid>
  <description><![CDATA[<p>Company: Elm Health Ltd</p><p>Location: Leeds</p><p>Salary: £28,000 - £34,000 a year</p>]]></description>
  <pubDate>Mon, 04 Mar 2024 09:00:00 GMT</pubDate>
</item>
<item>
  <title>Night Nurse</title><link>https://jobs.example/job/502</link><guid isPermaLink="false">job-502</guid>
  <description><![CDATA[<p>Company: Oakfield Care</p><p>Location: York</p><p>Salary: £19.50 per hour</p>]]></description>
  <pubDate>Mon, 04 Mar 2024 09:00:00 GMT</pubDate>
</item>
<item>
  <title>Senior Nurse Practitioner</title><link>https://jobs.example/job/503</link><guid isPermaLink="false">job-503</guid>
  <description><![CDATA[<p>Company: City Clinics</p><p>Location: Hull</p><p>Salary: £52k</p>]]></description>
  <pubDate>Mon, 04 Mar 2024 09:00:00 GMT</pubDate>
</item>
<item>
  <title>School Nurse</title><link>https://jobs.example/job/504</link><guid isPermaLink="false">job-504</guid>
  <description><![CDATA[<p>Company: Dales Trust</p><p>Location: Ripon</p><p>Salary: Competitive</p>]]></description>
  <pubDate>Mon, 04 Mar 2024 09:00:00 GMT</pubDate>
</item>
<item>
  <title>Theatre Nurse</title><link>https://jobs.example/job/505</link><guid isPermaLink="false">job-505</guid>
  <description><![CDATA[<p>Company: Spire Vale Hospital</p><p>Location: Bradford</p><p>Salary: Up to £41,500</p>]]></description>
  <pubDate>Mon, 04 Mar 2024 09:00:00 GMT</pubDate>
</item>
</channel></rss>
